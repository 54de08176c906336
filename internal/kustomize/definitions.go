package kustomize

import (
	"path"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// maxDefinitionFields bounds the fields that kustomize visits in a file under crds.
const maxDefinitionFields = 1_000_000

// checkDefinitions looks at a file of OpenAPI definitions that k names under crds. kustomize follows
// each $ref in it every time that it meets one, so a cycle overflows its stack, which nothing survives.
func (g *Graph) checkDefinitions(k *Kustomization, name string) (finding.Finding, bool) {
	file := g.Repository.ReadFor(k.Dir, path.Join(k.Dir, name))
	if path.IsAbs(name) {
		file = g.Repository.ReadFor(k.Dir, name)
	}
	doc := g.prepare(file).doc
	if file.Info == nil {
		return finding.Finding{}, true // reading it fails the build
	} else if doc == nil || len(doc.Roots) == 0 {
		return k.Resource.Locate(k.View.Get(kustomization.CRDs), BuildFailed.New("kustomize cannot build this: %q holds no definitions", name)), false
	}
	w := definitionWalk{types: map[string]*document.Node{}, visits: map[string]int{}}
	for key, definition := range document.Fields(doc.Roots[0]) {
		w.types[key.Value] = document.GetFold(document.GetFold(definition, "schema"), "properties")
	}
	total := 0
	for key := range document.Fields(doc.Roots[0]) {
		properties := w.types[key.Value]
		if document.Get(properties, "kind") == nil || document.Get(properties, "apiVersion") == nil || document.Get(properties, "metadata") == nil {
			continue
		}
		total += w.count(key.Value)
		holder := &document.Resource{File: doc, Root: doc.Roots[0], Path: file.Path}
		if w.cycle != nil {
			return holder.Locate(w.cycle, document.OverLimit.New("this $ref leads back to itself, so kustomize would follow it without end").
				WithHint("remove the recursive field from the file that crds names")), false
		} else if total > maxDefinitionFields {
			return holder.Locate(key, document.OverLimit.New("with this type, the definitions expand past the limit of %d fields", maxDefinitionFields)), false
		}
	}
	return finding.Finding{}, true
}

type definitionWalk struct {
	// types holds the properties of each type.
	types map[string]*document.Node
	// visits holds how many fields each type expands to, or -1 while it is being counted.
	visits map[string]int
	cycle  *document.Node
}

func (w *definitionWalk) count(name string) int {
	if known, ok := w.visits[name]; ok {
		return max(known, 0)
	}
	w.visits[name] = -1
	total := 0
	for _, property := range document.Fields(w.types[name]) {
		ref := document.Get(property, "$ref")
		if ref != nil && w.visits[ref.Value] < 0 {
			w.cycle = ref
		} else if ref != nil {
			total += w.count(ref.Value)
		}
		total = min(total+1, maxDefinitionFields+1)
	}
	w.visits[name] = total
	return total
}
