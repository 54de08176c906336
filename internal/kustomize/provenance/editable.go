package provenance

import "github.com/krmpipe/krmpipe/pkg/document"

// Editable returns a copy of the builder's own nodes of a recorded object, for a function to
// edit. Each node has the place of the record's nearest one.
func Editable(recorded *document.Resource, live *document.Node) *document.Resource {
	twin := &document.Resource{File: &document.File{}, Root: document.Copy(live), Path: recorded.Path, Index: recorded.Index}
	twin.Origin = twinOrigin{Origin: recorded.Origin, recorded: recorded, twin: twin}
	return twin
}

type twinOrigin struct {
	document.Origin
	recorded, twin *document.Resource
}

func (o twinOrigin) Writer(n *document.Node) document.Place {
	return document.Place{Position: o.recorded.PlaceOf(document.Nearest(o.recorded.Root, o.twin.FieldPath(n))).Position}
}
