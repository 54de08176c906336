// Package fieldspec finds and makes the fields that kustomize's field specifications name.
// It edits through the document package, so a function needs no copy of its input.
package fieldspec

import (
	"iter"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A Spec names a field of some kinds. An empty group, version or kind matches all.
type Spec struct {
	Group, Version, Kind string
	// Keys lead to the field. A list on the way stands for each of its entries.
	Keys []string
	// Create is set if the field is to be made where it is missing.
	Create bool

	// existing counts the first keys, which are never created: at least those up to the last that is marked as a list.
	existing int
	// builtin is set if Kind means Kubernetes's own, and no custom resource of that name.
	builtin bool
	// path leads through all keys, and each two of its segments through one more.
	path document.Path
}

// New returns the spec of a path such as spec/containers[]/image, in which `\/` is a slash of a key.
func New(path string) Spec {
	var spec Spec
	for key := range strings.SplitSeq(strings.ReplaceAll(strings.Trim(path, "/"), `\/`, "\x00"), "/") {
		key, isList := strings.CutSuffix(strings.ReplaceAll(key, "\x00", "/"), "[]")
		spec.Keys = append(spec.Keys, key)
		if isList {
			spec.existing = len(spec.Keys)
		}
	}
	spec.path = document.Through(spec.Keys...)
	return spec
}

// Creating returns the spec with Create set.
func (s Spec) Creating() Spec {
	s.Create = true
	return s
}

// In returns the spec once for each of the built-in kinds.
func (s Spec) In(kinds ...string) []Spec {
	specs := make([]Spec, len(kinds))
	for i, kind := range kinds {
		specs[i] = s
		specs[i].Kind, specs[i].builtin = kind, true
	}
	return specs
}

// Read returns the specs that a configuration lists under any of the keys.
func Read(settings function.Settings, keys ...string) []Spec {
	var specs []Spec
	for _, key := range keys {
		for _, s := range settings.Sections(key, "group", "version", "kind", "path", "create") {
			spec := New(s.Text("path"))
			spec.Group, spec.Version, spec.Kind, spec.Create = s.Text("group"), s.Text("version"), s.Text("kind"), s.Bool("create")
			if slices.Contains(spec.Keys, "") || len(spec.Keys) > document.MaxDepth/2 {
				s.Report(s.Node, function.ConfigInvalid.New("the field needs a path, such as spec/selector/namespace"))
			}
			specs = append(specs, spec)
		}
	}
	return specs
}

// For yields those of the specs that speak of the kind of r.
func For(specs []Spec, r *document.Resource) iter.Seq[*Spec] {
	return func(yield func(*Spec) bool) {
		if len(specs) == 0 {
			return
		}
		group, kind := r.Group(), r.Kind()
		version := strings.TrimPrefix(r.APIVersion(), group+"/")
		custom := strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io")
		fits := func(want, have string) bool { return want == "" || want == have }
		for i := range specs {
			s := &specs[i]
			if fits(s.Kind, kind) && fits(s.Group, group) && fits(s.Version, version) && (!s.builtin || !custom) && !yield(s) {
				return
			}
		}
	}
}

// Follow yields each value that the field has in r. Of a list it yields the entries.
func (s *Spec) Follow(r *document.Resource) iter.Seq[*document.Node] { return s.path.Follow(r.Root) }

// Make gives the field a new value wherever it is missing or blank. r must have no aliases, as in a [document.Draft].
func (s *Spec) Make(r *document.Resource, value func() *document.Node) {
	for depth := s.existing; depth < len(s.Keys); depth++ {
		key := s.Keys[depth]
		for m := range s.path[:2*depth+1].Follow(r.Root) {
			if document.TypeOf(m) == document.Map && document.TypeOf(document.Get(m, key)) == document.Null {
				r.File.Put(m, key, nested(s.Keys[depth+1:], value()))
			}
		}
	}
}

// nested returns value under a map for each key.
func nested(keys []string, value *document.Node) *document.Node {
	for _, key := range slices.Backward(keys) {
		value = document.NewMap(document.NewString(key), value)
	}
	return value
}
