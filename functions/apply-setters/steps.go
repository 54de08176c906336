package applysetters

import (
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A step is an apply-setters in a Kptfile's pipeline.
type step struct {
	// holder is the resource with the step's values: its configuration, or the Kptfile. It is nil if that is missing.
	holder *document.Resource
	// mutator is the step's index in the pipeline if the Kptfile holds the values, and else -1.
	mutator int
}

// parent returns the map, in the holder or a draft of it, that has the values under key.
func (s step) parent(holder *document.Resource) (m *document.Node, key string) {
	if s.mutator < 0 {
		return holder.Root, "data"
	}
	return document.Items(holder.Root, "pipeline", "mutators")[s.mutator], "configMap"
}

// data returns the map of the step's values, or nil.
func (s step) data() *document.Node {
	if s.holder == nil {
		return nil
	}
	m, key := s.parent(s.holder)
	return document.Get(m, key)
}

// stepsOf returns the steps of each package, by its folder. A package with none has an empty list.
func stepsOf(resources []*document.Resource) map[string][]step {
	byPath := map[string]*document.Resource{}
	for _, r := range slices.Backward(resources) {
		byPath[r.Path] = r
	}
	steps := map[string][]step{}
	for _, r := range resources {
		if !r.IsKptfile() {
			continue
		}
		dir, own := path.Dir(r.Path), []step{}
		for i, n := range document.Items(r.Root, "pipeline", "mutators") {
			switch file, ref := document.Text(n, "configPath"), document.Get(n, "configRef"); {
			case !strings.Contains(function.NameOf(document.Text(n, "image"))+document.Text(n, "exec"), "apply-setters"):
			case ref != nil:
				own = append(own, step{referred(resources, dir, ref), -1})
			case file != "":
				own = append(own, step{byPath[path.Join(dir, file)], -1})
			default:
				own = append(own, step{r, i})
			}
		}
		steps[dir] = own
	}
	return steps
}

// referred returns the resource that a step's configRef names, or nil. Of those below the
// package's folder, the one that lies least deep is the package's own.
func referred(resources []*document.Resource, dir string, ref *document.Node) *document.Resource {
	var own *document.Resource
	for _, r := range resources {
		named := r.Name() == document.Text(ref, "name") && r.Kind() == document.Text(ref, "kind")
		below := dir == "." || strings.HasPrefix(r.Path, dir+"/")
		if named && below && (own == nil || strings.Count(r.Path, "/") < strings.Count(own.Path, "/")) {
			own = r
		}
	}
	return own
}

// reaching returns the steps that see a file, in the order in which a render runs them.
func reaching(steps map[string][]step, file string) []step {
	var all []step
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		all = append(all, steps[dir]...)
		if dir == path.Dir(dir) || path.Base(dir) == ".." {
			return all
		}
	}
}
