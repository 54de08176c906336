package document

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// remember saves n before its first edit.
func (f *File) remember(n *Node) {
	if _, saved := f.was[n]; saved || n.Line == 0 {
		return
	}
	if f.was == nil {
		f.was = map[*Node]*Node{}
	}
	was := *n
	f.was[n] = &was
	n.Content = slices.Clone(n.Content)
}

// Edited reports whether any edit was made, even one that a later edit undid.
func (f *File) Edited() bool { return len(f.was) > 0 || f.rewritten }

// Revert undoes every edit to the nodes of the text.
func (f *File) Revert() {
	for n, was := range f.was {
		*n = *was
	}
	f.was, f.verbatim = nil, nil
}

// Set gives n the data of value, which must be made of new nodes or of n's own descendants.
// The node keeps its position, comments and anchor, so its aliases change with it; an alias
// itself is replaced. Setting a key renames it.
func (f *File) Set(n, value *Node) {
	f.remember(n)
	n.Kind, n.Style, n.Tag, n.Value, n.Alias = value.Kind, value.Style, value.Tag, value.Value, value.Alias
	n.Content = slices.Clone(value.Content)
}

// Splice replaces Content[from:to] of a list or map with nodes. In a map, keys and values alternate.
func (f *File) Splice(n *Node, from, to int, nodes ...*Node) {
	f.remember(n)
	if len(n.Content) == 0 {
		n.Style &^= yaml.FlowStyle // an empty collection has brackets by need, not by choice
	}
	n.Content = slices.Replace(n.Content, from, to, nodes...)
}

// Put sets a key of the map m. A new key goes last.
func (f *File) Put(m *Node, key string, value *Node) { f.PutAfter(m, "", key, value) }

// PutAfter is Put, with a new key placed after the key named previous if the map has that.
func (f *File) PutAfter(m *Node, previous, key string, value *Node) {
	if i := indexOf(m, key); i >= 0 {
		f.Set(m.Content[i+1], value)
		return
	}
	at := len(m.Content)
	// Kubernetes lets a merge key override the keys before it, so there the new key must be last.
	if i := indexOf(m, previous); i >= 0 && previous != "" && mergedInto(m) == nil {
		at = i + 2
	}
	f.Splice(m, at, at, NewString(key), value)
}

// Delete removes a key that is written in the map m, and its repeats.
func (f *File) Delete(m *Node, key string) {
	for i := indexOf(m, key); i >= 0; i = indexOf(m, key) {
		f.Splice(m, i, i+2)
	}
}

// Own is [Get] for a node that is about to be edited. What the path reaches through an alias
// or a merge key is first copied into place, so that the edit stays out of the anchored original.
func (f *File) Own(n *Node, keys ...string) *Node {
	if n.Kind == yaml.AliasNode {
		f.Set(n, Copy(n))
	}
	if len(keys) == 0 {
		return n
	}
	_, value := Entry(n, keys[0])
	if value == nil {
		return nil
	}
	if indexOf(n, keys[0]) < 0 {
		value = Copy(value)
		f.Put(n, keys[0], value)
	}
	return f.Own(value, keys[1:]...)
}

// EnsureMap is [File.Own] for a map, which is made where a key is missing or blank.
// It returns nil where something else stands in the way.
func (f *File) EnsureMap(n *Node, keys ...string) *Node {
	for _, key := range keys {
		if TypeOf(n) != Map {
			return nil
		}
		if TypeOf(Get(n, key)) == Null {
			f.Put(n, key, NewMap())
		}
		n = f.Own(n, key)
	}
	if TypeOf(n) != Map {
		return nil
	}
	return n
}

// expandOrphans replaces each alias whose anchor was edited away with the data that it stood for.
func (f *File) expandOrphans() {
	anchors := map[string]*Node{}
	for _, root := range f.Roots {
		Walk(root, func(n *Node) {
			if n.Kind == yaml.AliasNode && anchors[n.Value] != n.Alias {
				f.Set(n, Copy(n))
			} else if n.Anchor != "" {
				anchors[n.Anchor] = n
			}
		})
	}
}
