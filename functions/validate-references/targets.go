package validatereferences

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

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
	// The clients of a headless Service choose the port themselves.
	if len(ports) == 1 && len(numbers) == 1 && document.Text(s.Source.Root, "spec", "clusterIP") != "None" {
		v.checkTargetNumber(s, targetOf(ports[0]), selected, numbers[0], names)
	}
	for _, port := range ports {
		n := targetOf(port)
		name := document.Text(n)
		if isNumber(name) || slices.Contains(names, name) || kinds.Placeholder(name) || name == strings.ToUpper(name) {
			continue
		}
		f := ruleTarget.New("%s sends to the port %q, which the pods of %s do not have, so it never answers there", s.Source, name, selected[0].Source).About(name)
		switch near := nearestPart(name, names); {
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
