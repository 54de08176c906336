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
}

func readFieldSpec(s function.Settings) fieldSpec {
	spec := fieldSpec{group: s.Text("group"), version: s.Text("version"), kind: s.Text("kind"), create: s.Bool("create")}
	for key := range strings.SplitSeq(strings.ReplaceAll(strings.Trim(s.Text("path"), "/"), `\/`, "\x00"), "/") {
		if spec.path = append(spec.path, strings.ReplaceAll(key, "\x00", "/")); key == "" {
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
	// With a matcher, a field is created only in an object that is in the new namespace.
	create := spec.create && (c.matcher == "" || r.Namespace() == c.namespace)
	var follow func(n *document.Node, path []string)
	follow = func(n *document.Node, path []string) {
		switch kind := document.TypeOf(n); {
		case kind == document.List:
			for _, item := range r.File.Own(n).Content {
				follow(item, path)
			}
		case len(path) == 0 && kind != document.Map && (c.matcher == "" || document.Text(n) == c.matcher):
			e.set(r, n, c.namespace)
		case len(path) > 0 && kind == document.Map:
			key := strings.TrimSuffix(path[0], "[]")
			if value := document.Get(n, key); document.TypeOf(value) != document.Null {
				if !holds(value, c.namespace) {
					follow(r.File.Own(n, key), path[1:])
				}
			} else if create && !strings.Contains(strings.Join(path, "/"), "[]") {
				r.File.Put(r.File.Own(n), key, nested(path[1:], c.namespace))
			}
		}
	}
	follow(r.Root, spec.path)
}

// nested returns text under a map for each key.
func nested(keys []string, text string) *document.Node {
	if len(keys) == 0 {
		return document.NewString(text)
	}
	return document.NewMap(document.NewString(keys[0]), nested(keys[1:], text))
}
