package setnamespace

import (
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize/fieldspec"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// setFields sets the additionalNamespaceFields of r.
func (e *editor) setFields(r *document.Resource, c *config) {
	draft := e.draft.Of(r)
	for spec := range fieldspec.For(c.fields, r) {
		// Scope alone decides which objects have a namespace.
		if slices.Equal(spec.Keys, []string{"metadata", "namespace"}) {
			continue
		}
		for n := range spec.Follow(draft) {
			kind := document.TypeOf(n)
			if kind != document.Map && kind != document.Null && (c.matcher == "" || document.Text(n) == c.matcher) {
				e.set(r, n, c.namespace)
			}
		}
		// With a matcher, a field is created only in an object that is in the new namespace.
		if spec.Create && (c.matcher == "" || draft.Namespace() == c.namespace) {
			spec.Make(draft, func() *document.Node { return document.NewString(c.namespace) })
		}
	}
}
