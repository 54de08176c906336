// Package provenance follows an object through the steps of a build, and remembers which of
// them last wrote each of its nodes.
//
// After each step, the builder's copy of the object is compared with the record. What is
// unchanged stays the very node of the source file, with its line, so builds share nearly all
// of their memory. Only what differs becomes a new node, which is noted with its writer.
package provenance

import (
	"github.com/krmpipe/krmpipe/pkg/document"
)

// A Writer is a step that changes objects.
type Writer interface {
	// Place returns where the step's own text gives an object's field its key or value.
	Place(Field) document.Place
}

// A Field is a key or a value that a step wrote.
type Field struct {
	// Object is the object as it is at the end.
	Object *document.Resource
	Path   []document.Segment
	Node   *document.Node
	IsKey  bool
}

// An Object is the record of one object. It is the [document.Origin] of its [Object.Resource].
type Object struct {
	// Restore, if set, returns the source's node for a placeholder that the builder was given
	// in its place, and nil for any other node.
	Restore func(*document.Node) *document.Node

	source *document.Resource
	// name is that of a generated object, before any prefix or hash.
	name     string
	root     *document.Node
	made     map[*document.Node]record
	resource *document.Resource
}

// A record says where a node came from that is not the source's.
type record struct {
	// by is the step that wrote the node. If it is nil, the node has the place of was.
	by  Writer
	was *document.Node
	// same is set if the node still says what was says, so that editing that changes it.
	same  bool
	isKey bool
}

// From starts the record of an object that is read from a document, or was built before.
func From(source *document.Resource) *Object { return &Object{source: source, root: source.Root} }

// Generated starts the record of an object that a generator makes under a name.
func Generated(name string) *Object { return &Object{name: name} }

// Root returns the object as it was last seen, or nil for a generated one that was not seen yet.
func (o *Object) Root() *document.Node { return o.root }

// Follow brings the record up to date with the builder's copy, which it does not keep. What
// differs is the work of by or, if that is nil, was derived from what stood in its place.
// It returns the scalars that are new.
func (o *Object) Follow(live *document.Node, by Writer) []*document.Node {
	f := follower{Object: o, by: by}
	o.root = f.follow(o.root, live, o.root)
	return f.written
}

// Resource returns the object as it is now. The record must not be changed afterwards.
func (o *Object) Resource() *document.Resource {
	if o.resource == nil {
		o.resource = &document.Resource{File: &document.File{}, Root: o.root, Origin: o}
		if o.source != nil {
			o.resource.Path, o.resource.Index = o.source.Path, o.source.Index
		}
	}
	return o.resource
}

// Snapshot returns the object as it is now, as the start of another record.
func (o *Object) Snapshot() *document.Resource {
	twin := *o
	return twin.Resource()
}

// Source returns the document that the object started as, or nil for a generated one.
func (o *Object) Source() *document.Resource {
	if o.source != nil && o.source.Origin != nil {
		return o.source.Origin.Source()
	}
	return o.source
}

// Name returns the object's name as the user wrote it.
func (o *Object) Name() string {
	if o.source == nil {
		return o.name
	}
	return o.source.WrittenName()
}

// Writer returns the place that last wrote a node of the object.
func (o *Object) Writer(n *document.Node) document.Place {
	first, verbatim := n, true
	r, made := o.made[first]
	for made && r.by == nil {
		first, verbatim = r.was, verbatim && r.same
		r, made = o.made[first]
	}
	var place document.Place
	if made {
		path, _ := document.ParsePath(o.Resource().FieldPath(n))
		place = r.by.Place(Field{Object: o.Resource(), Path: path, Node: first, IsKey: r.isKey})
	} else {
		place = o.source.PlaceOf(first)
	}
	place.Verbatim = place.Verbatim && verbatim
	return place
}
