package kustomize

import (
	"cmp"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/kustomize/provenance"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// Place returns the line of the step's own text that wrote a field, or else its entry.
func (s *step) Place(field provenance.Field) document.Place {
	place := document.Place{Position: s.holder.PlaceOf(cmp.Or(s.entry, s.holder.Root)).Position}
	if s.isPatch() {
		for _, p := range s.patchesFor(field.Object) {
			if n := p.find(field); n != nil {
				place = p.placeOf(n)
				break
			}
		}
	} else if n := s.findInEntry(field); n != nil {
		place = s.holder.PlaceOf(n)
	}
	if s.secret {
		place.Excerpt = ""
	}
	return place
}

// findInEntry finds a label, an annotation, a namespace or the like, which an entry spells as the object has it.
func (s *step) findInEntry(field provenance.Field) *document.Node {
	if s.entry == nil || s.field == kustomization.Replacements || len(field.Path) == 0 || len(field.Node.Content) > 0 {
		return nil
	}
	if document.TypeOf(s.entry) == document.String && document.Text(s.entry) == field.Node.Value {
		return s.entry
	}
	for n := range document.Nodes(s.entry) {
		if found := descend(n, field.Path[len(field.Path)-1:], field); found != nil {
			return found
		}
	}
	return nil
}

// A patch is one document of a step's patch text.
type patch struct {
	root    *document.Node
	inline  bool
	placeOf func(*document.Node) document.Place
}

// patches returns the step's documents, from its files and from its inline text.
func (s *step) patches() []patch {
	var all []patch
	for _, file := range s.loaded {
		if doc := s.graph.prepare(file).doc; doc != nil {
			for _, root := range doc.Roots {
				all = append(all, patch{root, false, (&document.Resource{File: doc, Root: root, Path: file.Path}).PlaceOf})
			}
		}
	}
	for n := range document.Nodes(cmp.Or(s.entry, &document.Node{})) {
		text := document.Text(n)
		if !kustomization.Inline(text) {
			continue
		}
		doc, err := document.Parse("", []byte(text))
		for i := 0; err == nil && i < len(doc.Roots); i++ {
			all = append(all, patch{doc.Roots[i], true, func(inner *document.Node) document.Place {
				return document.Place{Position: s.graph.Repository.Inside(s.holder.PlaceOf(n).Position, text, inner.Line, inner.Column)}
			}})
		}
	}
	return all
}

// patchesFor returns the documents that may have written to an object, the likeliest first: the
// last one wins, and several in one step are each for an object of their own name.
func (s *step) patchesFor(object *document.Resource) []patch {
	var named, others []patch
	for _, p := range slices.Backward(s.patches()) {
		id := identityOf(p.root)
		if id.kind == object.Kind() && (id.name == object.WrittenName() || id.name == object.Name()) {
			named = append(named, p)
		} else {
			others = append(others, p)
		}
	}
	return append(named, others...)
}

// find returns the node of the patch that writes a field, or nil.
func (p patch) find(field provenance.Field) *document.Node {
	if document.TypeOf(p.root) != document.List {
		return descend(p.root, field.Path, field)
	}
	var moved *document.Node
	for _, operation := range slices.Backward(document.Items(p.root)) {
		pointer := document.Get(operation, "path")
		rest, leads := below(document.Text(pointer), field.Path)
		value := document.Get(operation, "value")
		switch {
		case !leads, document.Text(operation, "op") == "test", document.Text(operation, "op") == "remove":
		case value == nil:
			moved = cmp.Or(moved, operation)
		case field.IsKey && len(rest) == 0:
			return operation
		default:
			if n := descend(value, rest, field); n != nil {
				return n
			}
		}
	}
	return moved
}

// below returns what is left of a path after a JSON pointer. Later steps may have moved the
// entries of a list, so any index fits any other.
func below(text string, path []document.Segment) (rest []document.Segment, ok bool) {
	parts := parsePointer(text)
	if len(parts) > len(path) {
		return nil, false
	}
	for i, part := range parts {
		if !path[i].InList && path[i].Key != part {
			return nil, false
		}
	}
	return path[len(parts):], true
}

// descend returns the key or value at a path below n, in whichever entry of a list, if it says what the field does.
func descend(n *document.Node, path []document.Segment, field provenance.Field) *document.Node {
	switch {
	case n == nil:
		return nil
	case len(path) == 0:
		if document.Text(n) == document.Text(field.Node) && document.Text(n, "name") == document.Text(field.Node, "name") {
			return n
		}
		return nil
	case path[0].InList:
		for _, item := range document.Items(n) {
			if found := descend(item, path[1:], field); found != nil {
				return found
			}
		}
		return nil
	}
	key, value := document.Entry(n, path[0].Key)
	if field.IsKey && len(path) == 1 {
		return key
	}
	return descend(value, path[1:], field)
}
