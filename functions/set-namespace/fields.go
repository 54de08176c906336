package setnamespace

import (
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A fieldSpec is one of additionalNamespaceFields, in kustomize's form. An empty group, version or kind matches all.
type fieldSpec struct {
	group, version, kind string
	path                 []string
	create               bool
	// existing counts the keys up to the last that is marked as a list. None of them can be created.
	existing int
}

func readFieldSpec(s function.Settings) fieldSpec {
	spec := fieldSpec{group: s.Text("group"), version: s.Text("version"), kind: s.Text("kind"), create: s.Bool("create")}
	for key := range strings.SplitSeq(strings.ReplaceAll(strings.Trim(s.Text("path"), "/"), `\/`, "\x00"), "/") {
		key, isList := strings.CutSuffix(strings.ReplaceAll(key, "\x00", "/"), "[]")
		spec.path = append(spec.path, key)
		if isList {
			spec.existing = len(spec.path)
		}
		if key == "" {
			s.Report(s.Node, function.ConfigInvalid.New("the field needs a path, such as spec/selector/namespace"))
		}
	}
	return spec
}

func (spec fieldSpec) apply(e *editor, r *document.Resource, c *config) {
	fits := func(want, have string) bool { return want == "" || want == have }
	version := strings.TrimPrefix(r.APIVersion(), r.Group()+"/")
	if !fits(spec.group, r.Group()) || !fits(spec.version, version) || !fits(spec.kind, r.Kind()) {
		return
	}
	draft := e.draft.Of(r)
	for n := range document.Through(spec.path...).Follow(draft.Root) {
		kind := document.TypeOf(n)
		if kind != document.Map && kind != document.Null && (c.matcher == "" || document.Text(n) == c.matcher) {
			e.set(r, n, c.namespace)
		}
	}
	// With a matcher, a field is created only in an object that is in the new namespace.
	if spec.create && (c.matcher == "" || draft.Namespace() == c.namespace) {
		spec.createIn(draft, c.namespace)
	}
}

func (spec fieldSpec) createIn(r *document.Resource, namespace string) {
	for depth := spec.existing; depth < len(spec.path); depth++ {
		key := spec.path[depth]
		for m := range document.Through(spec.path[:depth]...).Follow(r.Root) {
			if document.TypeOf(m) == document.Map && document.TypeOf(document.Get(m, key)) == document.Null {
				r.File.Put(m, key, nested(spec.path[depth+1:], namespace))
			}
		}
	}
}

// nested returns text under a map for each key.
func nested(keys []string, text string) *document.Node {
	if len(keys) == 0 {
		return document.NewString(text)
	}
	return document.NewMap(document.NewString(keys[0]), nested(keys[1:], text))
}
