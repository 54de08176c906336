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
