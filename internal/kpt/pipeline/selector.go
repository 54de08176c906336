package pipeline

import (
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A selector is a set of fields that must all have the given values.
type selector []requirement

type requirement struct {
	keys  []string
	value string
}

func readSelectors(step function.Settings, key string) []selector {
	var selectors []selector
	for _, s := range step.Sections(key, "apiVersion", "kind", "name", "namespace", "labels", "annotations") {
		var all selector
		for _, keys := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
			if value := s.Text(keys[len(keys)-1]); value != "" {
				all = append(all, requirement{keys, value})
			}
		}
		for _, field := range []string{"labels", "annotations"} {
			for name, value := range document.Fields(s.Section(field).Node) {
				all = append(all, requirement{[]string{"metadata", field, name.Value}, document.Text(value)})
			}
		}
		selectors = append(selectors, all)
	}
	return selectors
}

func (s selector) matches(r *document.Resource) bool {
	for _, want := range s {
		if n := document.Get(r.Root, want.keys...); n == nil || n.Value != want.value {
			return false
		}
	}
	return true
}

// Selective reports whether the step may see less than its whole package.
func (s *Step) Selective() bool { return len(s.selectors)+len(s.exclusions) > 0 }

// selected returns the resources that the step sees. As in kpt, an empty selector takes
// everything, and an empty exclusion nothing.
func (s *Step) selected(resources []*document.Resource) []*document.Resource {
	if !s.Selective() {
		return resources
	}
	return slices.DeleteFunc(slices.Clone(resources), func(r *document.Resource) bool {
		taken := len(s.selectors) == 0 || slices.ContainsFunc(s.selectors, func(s selector) bool { return s.matches(r) })
		return !taken || slices.ContainsFunc(s.exclusions, func(s selector) bool { return len(s) > 0 && s.matches(r) })
	})
}
