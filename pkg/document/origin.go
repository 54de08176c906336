package document

import "github.com/krmpipe/krmpipe/pkg/finding"

// An Origin knows where the parts of a built object were written.
type Origin interface {
	// Source returns the document that the object started as, or nil for a generated one.
	Source() *Resource
	// Name returns the object's name as the user wrote it.
	Name() string
	// Writer returns the place that last wrote a node of the object.
	Writer(n *Node) Place
}

// A Place is where in the user's files a node was written.
type Place struct {
	finding.Position
	// Verbatim is set if the very node stands there, so that an edit there changes it. It is
	// not for what a prefix, a variable or the text of an inline patch made.
	Verbatim bool
}

// WrittenName returns the name by which the user knows the object: that of its source, before
// any prefix or hash.
func (r *Resource) WrittenName() string {
	if r.Origin != nil {
		return r.Origin.Name()
	}
	return r.Name()
}

// NamespaceGiven reports whether a build gave the object its namespace. That says nothing of the
// kind, since kustomize gives one to every kind that it does not know.
func (r *Resource) NamespaceGiven() bool {
	return r.Origin != nil && (r.Origin.Source() == nil || r.Origin.Source().Namespace() != r.Namespace())
}

// PlaceOf returns where a node of the resource was written.
func (r *Resource) PlaceOf(n *Node) Place {
	if r.Origin != nil {
		return r.Origin.Writer(n)
	}
	place := Place{Position: finding.Position{File: r.Path, Index: r.Index}}
	parsed := n
	for parsed != nil && parsed.Line == 0 {
		parsed = r.slotOf(parsed).parent
	}
	// A line of a stream says nothing about the file that the object came from.
	if parsed != nil && r.Path == r.File.Name {
		place.Line, place.Column, place.Excerpt = parsed.Line, parsed.Column, r.File.Excerpt(parsed.Line)
		place.Verbatim = parsed == n && r.File.old(n) == n && !r.File.rewritten
	}
	return place
}
