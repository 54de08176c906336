package appset

import (
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// A Trail knows where the nodes of an object's Applications were written. It is their [document.Origin].
type Trail struct {
	// Object is the Application or ApplicationSet.
	Object *document.Resource
	// Files holds the other files that were read.
	Files []string

	// from holds, for a node that was made, the one that it was made of.
	from map[*document.Node]*document.Node
	// read holds, for a string that was filled in, the parameters in it.
	read   map[*document.Node][]*document.Node
	inFile map[*document.Node]*document.Resource
	own    func() map[*document.Node]bool
}

// NewTrail starts the trail of an object.
func NewTrail(object *document.Resource) *Trail {
	t := &Trail{Object: object, from: map[*document.Node]*document.Node{}, read: map[*document.Node][]*document.Node{}, inFile: map[*document.Node]*document.Resource{}}
	t.own = sync.OnceValue(func() map[*document.Node]bool {
		own := map[*document.Node]bool{}
		document.Walk(object.Root, func(n *document.Node) { own[n] = true })
		return own
	})
	return t
}

// Read returns the first document of a file, which may be nil, and whether the file parses.
func (t *Trail) Read(file *tree.File) (*document.Node, bool) {
	t.Files = append(t.Files, file.Path)
	// The file is shared, and may have been passed over as no resource.
	parsed, err := document.Parse(file.Path, file.Data)
	if err != nil || file.Info == nil {
		return nil, false
	}
	if len(parsed.Roots) == 0 {
		return nil, true
	}
	holder := &document.Resource{File: parsed, Root: parsed.Roots[0], Path: file.Path}
	document.Walk(holder.Root, func(n *document.Node) { t.inFile[n] = holder })
	return holder.Root, true
}

// Written returns the node that n was made of, and the document that holds it. The node is nil
// for one that was written nowhere, such as the name of a folder.
func (t *Trail) Written(n *document.Node) (*document.Resource, *document.Node) {
	for t.from[n] != nil {
		n = t.from[n]
	}
	if holder := t.inFile[n]; holder != nil {
		return holder, n
	}
	if t.own()[n] {
		return t.Object, n
	}
	return t.Object, nil
}

// Supplier returns the parameter that put a word, or the most of it, into the string n. That is n
// itself if the word is the template's own.
func (t *Trail) Supplier(n *document.Node, word string) *document.Node {
	best, length := n, 0
	for _, parameter := range t.read[n] {
		text := document.Text(parameter)
		if _, written := t.Written(parameter); written == nil {
			continue
		}
		if slices.Contains(strings.Split(text, "/"), word) {
			return t.Supplier(parameter, word)
		}
		if len(text) > length && strings.Contains(word, text) {
			best, length = parameter, len(text)
		}
	}
	return best
}

// Source implements [document.Origin].
func (t *Trail) Source() *document.Resource { return t.Object }

// Name implements [document.Origin].
func (t *Trail) Name() string { return t.Object.WrittenName() }

// Writer implements [document.Origin].
func (t *Trail) Writer(n *document.Node) document.Place {
	holder, written := t.Written(n)
	if written == nil {
		written = holder.Root
	}
	place := holder.PlaceOf(written)
	place.Verbatim = place.Verbatim && written == n
	return place
}

// made records that n was made of another node, and returns it.
func (t *Trail) made(n, of *document.Node) *document.Node {
	t.from[n] = of
	return n
}

// Merge returns base with the fields of over in place of its own. Maps are merged, and neither is changed.
func (t *Trail) Merge(base, over *document.Node) *document.Node {
	if over == nil {
		return base
	}
	if document.TypeOf(base) != document.Map || document.TypeOf(over) != document.Map {
		return over
	}
	merged := document.NewMap()
	for key, value := range document.Fields(base) {
		merged.Content = append(merged.Content, key, t.Merge(document.Resolve(value), document.Get(over, key.Value)))
	}
	for key, value := range document.Fields(over) {
		if document.Get(base, key.Value) == nil {
			merged.Content = append(merged.Content, key, document.Resolve(value))
		}
	}
	return t.made(merged, base)
}
