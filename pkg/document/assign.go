package document

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// This file takes in what another program made of a document, whatever it did to the layout.

// Detach is [Copy] with the comments kept.
func Detach(n *Node) *Node {
	out := *Resolve(n)
	out.Line, out.Column, out.Anchor, out.Content = 0, 0, "", nil
	out.HeadComment, out.LineComment, out.FootComment = n.HeadComment, n.LineComment, n.FootComment
	content := Resolve(n).Content
	if out.Kind == yaml.MappingNode {
		content = flattened(Resolve(n))
	}
	for _, child := range content {
		out.Content = append(out.Content, Detach(child))
	}
	return &out
}

// Unstyle makes n, which must be detached, look as if it had been written as block YAML.
func Unstyle(n *Node) {
	Walk(n, func(n *Node) {
		if n.Kind != yaml.ScalarNode {
			n.Style &^= yaml.FlowStyle
		} else if n.Style&yaml.DoubleQuotedStyle != 0 {
			n.Style, n.Tag = NewString(n.Value).Style, NewString(n.Value).Tag
		}
	})
}

// Assign gives n the data of value by the smallest edits, so aliases and merge keys stay
// wherever they still say the right thing. It does not keep value's nodes. Since an alias changes
// with its anchor, nodes are edited in the order of the text, and callers must keep to it too.
func (f *File) Assign(n, value *Node) {
	switch value = Resolve(value); {
	case n == value:
	case n.Kind == yaml.MappingNode && value.Kind == n.Kind && len(n.Content) > 0:
		f.assignFields(n, value)
	case n.Kind == yaml.SequenceNode && value.Kind == n.Kind && len(n.Content) > 0:
		f.assignItems(n, value)
	case !Equal(n, value):
		f.Set(n, Detach(value))
	}
}

func (f *File) assignItems(n, value *Node) {
	items := make([]*Node, len(value.Content))
	for i, j := range pairItems(n.Content, value.Content) {
		if j >= 0 {
			f.Assign(n.Content[i], value.Content[j])
			items[j] = n.Content[i]
		}
	}
	for j, item := range items {
		if item == nil {
			items[j] = Detach(value.Content[j])
		}
	}
	if !slices.Equal(n.Content, items) {
		f.Splice(n, 0, len(n.Content), items...)
	}
}

// pairItems returns for each entry of old the index of what became of it in now, or -1. That is
// one with equal data, or else with its name. The rest pair up in order, if there are as many of each.
func pairItems(old, now []*Node) []int {
	const farthest = 200 // keeps long lists that share nothing from taking quadratic time
	pairs, free := slices.Repeat([]int{-1}, len(old)), make([]int, len(now))
	for j := range free {
		free[j] = j
	}
	left := len(old)
	for _, same := range []func(a, b *Node) bool{
		Equal,
		func(a, b *Node) bool { return Text(a, "name") != "" && Text(a, "name") == Text(b, "name") },
		func(_, _ *Node) bool { return left == len(free) },
	} {
		for i, item := range old {
			if pairs[i] >= 0 {
				continue
			}
			if at := slices.IndexFunc(free[:min(len(free), farthest)], func(j int) bool { return same(item, now[j]) }); at >= 0 {
				pairs[i] = free[at]
				copy(free[1:], free[:at])
				free, left = free[1:], left-1
			}
		}
	}
	return pairs
}

func (f *File) assignFields(n, value *Node) {
	wanted := map[string]*Node{}
	for key, field := range Fields(value) {
		wanted[key.Value] = field
	}
	for entry := range slices.Chunk(n.Content, 2) {
		if field := wanted[Resolve(entry[0]).Value]; field != nil && !isMerge(entry[0]) {
			f.Assign(entry[1], field)
		}
	}
	had := map[string]*Node{}
	for key, field := range Fields(n) {
		had[key.Value] = field
	}
	own := map[*Node]bool{}
	for _, child := range n.Content {
		own[child] = true
	}
	var added []*Node
	for key, field := range Fields(value) {
		if old := had[key.Value]; !own[old] && (old == nil || !Equal(old, field)) {
			added = append(added, Detach(key), Detach(field))
		}
	}
	var kept []*Node
	for entry := range slices.Chunk(n.Content, 2) {
		if isMerge(entry[0]) || wanted[Resolve(entry[0]).Value] != nil {
			kept = append(kept, entry...)
		}
	}
	if len(added) > 0 || len(kept) < len(n.Content) {
		f.Splice(n, 0, len(n.Content), append(kept, added...)...)
	}
	// A key that came through a merge can go only with the merge.
	if len(flattened(n)) != 2*len(wanted) {
		f.Set(n, Detach(value))
	}
}
