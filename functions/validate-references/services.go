package validatereferences

import (
	"maps"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A service is a Service that selects pods.
type service struct {
	index.Entry
	selector *document.Node
	// labels holds those of the selector that a pod's template must give.
	labels map[string]string
}

// controllerLabels are those that controllers add to the pods of a template.
var controllerLabels = strings.Fields(`statefulset.kubernetes.io/pod-name apps.kubernetes.io/pod-index controller-revision-hash pod-template-hash
	rollouts-pod-template-hash job-name batch.kubernetes.io/job-name batch.kubernetes.io/job-completion-index deploymentconfig`)

func (v *validator) serviceOf(r *document.Resource) (service, bool) {
	if v.Index().ID(r).GroupKind != index.Service || v.isLayer(r) || document.Text(r.Root, "spec", "type") == "ExternalName" {
		return service{}, false
	}
	s := service{Entry: v.Index().EntryOf(r), selector: document.Get(r.Root, "spec", "selector"), labels: map[string]string{}}
	for key, value := range document.Fields(s.selector) {
		if kinds.PlaceholderNode(value) || kinds.Placeholder(key.Value) {
			return s, false
		}
		if !slices.Contains(controllerLabels, key.Value) {
			s.labels[key.Value] = document.Text(value)
		}
	}
	return s, len(s.labels) > 0
}

// resolveSelector reports whether a Service selects pods, and checks their ports.
func (v *validator) resolveSelector(s service) bool {
	selected := append(v.own.Selected(s.Namespace, s.labels), stock(v.Target.Rest.Cluster).Selected(s.Namespace, s.labels)...)
	if len(selected) == 0 {
		selected = stock(v.Target.Rest.Folder).Selected(s.Namespace, s.labels)
	}
	for _, e := range selected {
		v.used[selectedUse(e)] = true
	}
	if len(selected) > 0 {
		v.checkTargetPorts(s, selected)
	}
	return len(selected) > 0
}

// selectedUse differs from [useOf], as a Service and an autoscaler may each be a workload's only one.
func selectedUse(e index.Entry) use { return use{source: e.Source} }

var containerPorts = []document.Path{document.Through("spec", "containers", "ports"), document.Through("spec", "initContainers", "ports")}

// portsOf returns the names and the numbers of the ports that workloads declare.
func portsOf(workloads []index.Entry) (names, numbers []string) {
	for _, e := range workloads {
		for _, path := range containerPorts {
			for port := range path.Follow(index.PodTemplate(e.Source)) {
				names, numbers = append(names, document.Text(port, "name")), append(numbers, document.Text(port, "containerPort"))
			}
		}
	}
	tidy := func(all []string) []string {
		slices.Sort(all)
		return slices.DeleteFunc(slices.Compact(all), func(text string) bool { return text == "" })
	}
	return tidy(names), tidy(numbers)
}

func (v *validator) checkTargetPorts(s service, selected []index.Entry) {
	names, numbers := portsOf(selected)
	if slices.ContainsFunc(slices.Concat(names, numbers), kinds.Placeholder) {
		return
	}
	ports := document.Items(s.Source.Root, "spec", "ports")
	if len(ports) == 1 && len(numbers) == 1 {
		v.checkTargetNumber(s, targetOf(ports[0]), selected, numbers[0], names)
	}
	for _, port := range ports {
		n := targetOf(port)
		name := document.Text(n)
		if isNumber(name) || slices.Contains(names, name) || kinds.Placeholder(name) || name == strings.ToUpper(name) {
			continue
		}
		f := ruleTarget.New("%s sends to the port %q, which the pods of %s do not have, so it never answers there", s.Source, name, selected[0].Source).About(name)
		switch near := finding.Nearest(name, names); {
		case near != "":
			f = f.WithHint("did you mean %q?", near).WithGuess(s.Source.SetEdit(n, near))
		case slices.ContainsFunc(selected, getsSidecar):
			continue
		case len(names) > 0:
			f = f.WithHint("they have %s", finding.Quoted(names, "and"))
		default:
			f = f.WithHint("give a container's port that name, or write its number here")
		}
		v.Report(s.Source, n, f)
	}
}

// checkTargetNumber compares the only port of a Service with the only one that its pods declare.
// A container may listen on a port that it does not declare, so it takes a further sign.
func (v *validator) checkTargetNumber(s service, n *document.Node, selected []index.Entry, declared string, names []string) {
	number := document.Text(n)
	if !isNumber(number) || number == "" || slices.ContainsFunc(names, isSidePort) {
		return
	}
	if slices.ContainsFunc(selected, func(e index.Entry) bool { return getsSidecar(e) || mayListenOn(e, number) }) {
		return
	}
	if number == "80" || finding.Nearest(number, []string{declared}) != "" || isProbed(selected[0]) {
		v.Report(s.Source, n, ruleTarget.New("%s sends to the port %s, but the pods of %s declare only %s, so it likely never answers", s.Source, number, selected[0].Source, declared).
			WithHint("write `targetPort: %s`, or declare the other port in the container", declared))
	}
}

// isSidePort reports the name of a port that is served beside the main one.
func isSidePort(name string) bool {
	return slices.ContainsFunc([]string{"health", "metric", "probe", "prom", "admin", "debug", "monitor", "status"}, func(word string) bool { return strings.Contains(name, word) })
}

func isProbed(e index.Entry) bool {
	for c := range document.Through("spec", "containers").Follow(index.PodTemplate(e.Source)) {
		for _, probe := range [...]string{"readinessProbe", "livenessProbe"} {
			if document.Get(c, probe, "httpGet") != nil || document.Get(c, probe, "tcpSocket") != nil {
				return true
			}
		}
	}
	return false
}

// targetOf returns the node that tells where a Service's port leads.
func targetOf(port *document.Node) *document.Node {
	_, n := document.Entry(port, "targetPort")
	if text := document.Text(n); text == "" || text == "0" {
		_, n = document.Entry(port, "port")
	}
	return n
}

// getsSidecar reports pods that ask a webhook for a further container, which brings its own ports.
func getsSidecar(e index.Entry) bool {
	metadata := document.Get(index.PodTemplate(e.Source), "metadata")
	for _, field := range [...]string{"annotations", "labels"} {
		for key, value := range document.Fields(document.Get(metadata, field)) {
			isOff := document.Text(value) == "false" || document.Text(value) == "disabled"
			if !isOff && (strings.Contains(key.Value, "inject") || strings.Contains(key.Value, "sidecar") || key.Value == "dapr.io/enabled") {
				return true
			}
		}
	}
	return false
}

// mayListenOn reports whether pods have a container that declares no port, or have the number in a flag, a probe or the like.
func mayListenOn(e index.Entry, number string) bool {
	template := index.PodTemplate(e.Source)
	for n := range document.Nodes(template) {
		if slices.Contains(strings.FieldsFunc(n.Value, func(r rune) bool { return r < '0' || r > '9' }), number) {
			return true
		}
	}
	return slices.ContainsFunc(document.Items(template, "spec", "containers"), func(c *document.Node) bool { return len(document.Items(c, "ports")) == 0 })
}

// explainSelector reports a Service that selects nothing, if it was plainly written for a workload that is here.
func (v *validator) explainSelector(s service) {
	f, ok := v.selectorClue(s)
	if !ok && v.closed && !v.mayBeMade(reference{s.Source, index.Need{Reference: index.Reference{Target: s.ID}}}) {
		f, ok = s.Source.Locate(s.selector, ruleSelector.New("%s selects no pods, so it never answers", s.Source).WithHint("add the workload, or correct the selector")), true
	}
	if ok {
		if v.closed {
			f.Severity = v.severityOfMissing()
		}
		v.Findings = append(v.Findings, f)
	}
}

func (v *validator) selectorClue(s service) (finding.Finding, bool) {
	f := ruleSelector.New("%s selects no pods, so it never answers", s.Source)
	if meant, ok := first(v.own.Selected("", s.labels), func(e index.Entry) bool { return !v.used[selectedUse(e)] }); ok {
		return s.Source.Locate(s.selector, f.WithHint("%s has the labels, but is in the namespace %q and not in %q", meant.Source, meant.Namespace, s.Namespace)), true
	}
	mayBeMade := v.mayBeMade(reference{s.Source, index.Need{Reference: index.Reference{Target: s.ID}}})
	for _, near := range v.near() {
		candidates := v.candidates(s, near)
		for _, e := range candidates {
			if d := s.differences(e); len(d) == 1 && d[0].isSlip() {
				return d[0].report(s, e, f), true
			}
		}
		for _, e := range candidates {
			d := s.differences(e)
			if len(d) == 0 || mayBeMade || v.used[selectedUse(e)] || v.isLayer(e.Source) {
				continue
			}
			isOnlyOne := near == v.own && len(candidates) == 1
			if e.Name == s.Name || isOnlyOne && (index.HasWords(e.Name, s.Name) || index.HasWords(s.Name, e.Name) || d[0].podKey != "" && s.leadsTo(e)) {
				return d[0].report(s, e, f), true
			}
		}
	}
	return f, false
}

// leadsTo reports whether a workload declares the port that the Service's first one leads to.
func (s service) leadsTo(e index.Entry) bool {
	names, numbers := portsOf([]index.Entry{e})
	port := document.Through("spec", "ports").First(s.Source.Root)
	return slices.Contains(append(names, numbers...), document.Text(targetOf(port)))
}

// candidates returns the workloads of a stock that a Service may be meant for.
func (v *validator) candidates(s service, near *index.Stock) []index.Entry {
	var found []index.Entry
	for _, kind := range [...]string{"Deployment", "StatefulSet", "DaemonSet", "Rollout", "Pod"} {
		found = append(found, near.Find(index.ID{GroupKind: kinds.GroupKind{Group: "*", Kind: kind}, Namespace: s.Namespace, Name: s.Name})...)
	}
	for _, key := range slices.Sorted(maps.Keys(s.labels)) {
		others := maps.Clone(s.labels)
		delete(others, key)
		found = append(found, near.Selected(s.Namespace, others)...)
	}
	seen := map[*document.Resource]bool{}
	return slices.DeleteFunc(found, func(e index.Entry) bool {
		again := seen[e.Source]
		seen[e.Source] = true
		return again || e.Made || index.PodTemplate(e.Source) == nil
	})
}

// A difference is a label of a selector that some pods lack.
type difference struct {
	key, value *document.Node
	// podKey and podValue are what the pods have in its place. They are "" if they have nothing like it.
	podKey, podValue string
}

// differences returns none if a placeholder among the pods' labels may yet make them match.
func (s service) differences(e index.Entry) []difference {
	labels := document.Get(index.PodTemplate(e.Source), "metadata", "labels")
	var all []difference
	for key, value := range document.Fields(s.selector) {
		d, own := difference{key: key, value: value}, document.Get(labels, key.Value)
		switch wanted, counts := s.labels[key.Value]; {
		case kinds.PlaceholderNode(own), kinds.PlaceholderNode(labels):
			return nil
		case !counts, own != nil && document.Text(own) == wanted:
			continue
		case own != nil:
			d.podKey, d.podValue = key.Value, document.Text(own)
		default:
			for other, text := range document.Fields(labels) {
				if document.Text(text) == wanted && index.IsSlip(key.Value, other.Value) {
					d.podKey, d.podValue = other.Value, wanted
				}
			}
		}
		all = append(all, d)
	}
	return all
}

func (d difference) isSlip() bool {
	return d.podKey != "" && (d.podKey != d.key.Value || index.IsSlip(document.Text(d.value), d.podValue))
}

func (d difference) report(s service, meant index.Entry, f finding.Finding) finding.Finding {
	f = f.WithHint("the pods of %s have `%s: %s`", meant.Source, d.podKey, d.podValue)
	switch d.podKey {
	case "":
		return s.Source.Locate(d.key, f.WithHint("the pods of %s have no label %q", meant.Source, d.key.Value))
	case d.key.Value:
		return s.Source.Locate(d.value, f.WithGuess(s.Source.SetEdit(d.value, d.podValue)))
	}
	return s.Source.Locate(d.key, f.WithGuess(s.Source.RenameEdit(d.key, d.podKey)))
}
