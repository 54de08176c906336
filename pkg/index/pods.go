package index

import (
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// PodTemplate returns the metadata and spec of the pods that an object runs, or nil. A custom
// resource counts if it has a template as a Deployment does.
func PodTemplate(r *document.Resource) *document.Node {
	if kinds.Of(r) == (kinds.GroupKind{Kind: "Pod"}) {
		return r.Root
	}
	spec := document.Get(r.Root, "spec")
	if job := document.Get(spec, "jobTemplate", "spec"); job != nil {
		spec = job
	}
	if template := document.Get(spec, "template"); document.Get(template, "spec", "containers") != nil {
		return template
	}
	return nil
}

// A workload is an object that runs pods, with their labels.
type workload struct {
	Entry
	labels *document.Node
}

// A podLabel is a label of pods in a namespace, which is "*" for all.
type podLabel struct{ namespace, key, value string }

func (x *Index) indexPods() map[podLabel][]*workload {
	pods := map[podLabel][]*workload{}
	for _, r := range x.Objects() {
		// Most objects are of these kinds, and need not be read.
		if kind := x.ID(r).GroupKind; kind == Service || kind == ConfigMap || kind == Secret || kind == ServiceAccount || kind.Group == rbac {
			continue
		}
		template := PodTemplate(r)
		if template == nil {
			continue
		}
		w := &workload{x.EntryOf(r), document.Get(template, "metadata", "labels")}
		for _, namespace := range [...]string{w.Namespace, "*"} {
			all := podLabel{namespace: namespace}
			pods[all] = append(pods[all], w)
			for key, value := range document.Fields(w.labels) {
				label := podLabel{namespace, key.Value, document.Text(value)}
				pods[label] = append(pods[label], w)
			}
		}
	}
	return pods
}

// Selected returns the workloads whose pods have all the labels, and may be in a namespace. "" is any.
func (s *Stock) Selected(namespace string, labels map[string]string) []Entry {
	if s == nil {
		return nil
	}
	var found []Entry
	for _, namespace := range reached(namespace) {
		fewest := s.pods()[podLabel{namespace: namespace}]
		for key, value := range labels {
			if with := s.pods()[podLabel{namespace, key, value}]; len(with) < len(fewest) {
				fewest = with
			}
		}
		for _, w := range fewest {
			if len(found) == mostEntries {
				break
			}
			if hasLabels(w.labels, labels) {
				found = append(found, w.Entry)
			}
		}
	}
	return found
}

func hasLabels(m *document.Node, labels map[string]string) bool {
	for key, value := range labels {
		if n := document.Get(m, key); n == nil || document.Text(n) != value {
			return false
		}
	}
	return true
}
