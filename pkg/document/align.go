package document

import (
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"go.yaml.in/yaml/v3"
)

// A match says that the entry at Content[old] of a parsed collection lives on at Content[new]
// of the edited one, and which new nodes come before it.
type match struct {
	old, new int
	before   []*Node
}

// align pairs the entries of two collections, in the order of was. The last match stands
// past the end, and holds the new nodes that follow all others.
func (f *File) align(was, n *Node) []match {
	if n.Kind == yaml.MappingNode {
		return f.alignKeys(was, n)
	}
	return f.alignItems(was, n)
}

// alignKeys pairs keys by identity, which follows a rename, or else by name. Order is no
// part of a map's data, so a key that stays also stays in place.
func (f *File) alignKeys(was, n *Node) []match {
	byNode, byName := map[*Node]int{}, map[string]int{}
	for i := 0; i < len(was.Content); i += 2 {
		byNode[was.Content[i]] = i
	}
	kept := make(map[int]int, len(byNode))
	for j := 0; j < len(n.Content); j += 2 {
		if i, ok := byNode[n.Content[j]]; ok {
			kept[i] = j
		}
	}
	for key, i := range byNode {
		if _, taken := kept[i]; !taken {
			name := f.old(key).Value
			byName[name] = max(byName[name], i)
		}
	}
	after, previous := map[int][]*Node{}, -1
	for j := 0; j < len(n.Content); j += 2 {
		key := n.Content[j]
		if i, ok := byNode[key]; ok {
			previous = i
		} else if i, ok := byName[key.Value]; ok {
			kept[i], previous = j, i
			delete(byName, key.Value)
		} else {
			after[previous] = append(after[previous], key, n.Content[j+1])
		}
	}
	matches, pending := make([]match, 0, len(kept)+1), after[-1]
	for i := 0; i < len(was.Content); i += 2 {
		if j, ok := kept[i]; ok {
			matches, pending = append(matches, match{i, j, pending}), after[i]
		}
	}
	return append(matches, match{old: len(was.Content), before: pending})
}

// alignItems pairs entries by identity or by equal data. Of the rest, a map or list that
// takes the place of another counts as an edit of it, so that its unchanged lines stay.
func (f *File) alignItems(was, n *Node) []match {
	byNode, byData := map[*Node]rune{}, map[string]rune{}
	identify := func(items []*Node, view func(*Node) *Node) []rune {
		ids := make([]rune, len(items))
		for i, item := range items {
			if byNode[item] == 0 {
				var data strings.Builder
				fingerprint(&data, item, view)
				if byData[data.String()] == 0 {
					byData[data.String()] = rune(len(byData) + 1)
				}
				byNode[item] = byData[data.String()]
			}
			ids[i] = byNode[item]
		}
		return ids
	}
	before := identify(was.Content, f.old)
	after := identify(n.Content, func(n *Node) *Node { return n })

	var matches []match
	var pending []*Node
	i, j := 0, 0
	keep := func() {
		matches, pending = append(matches, match{i, j, pending}), nil
		i, j = i+1, j+1
	}
	for _, d := range lcs.DiffRunes(before, after) {
		for i < d.Start {
			keep()
		}
		for i < d.End && j < d.ReplEnd && n.Content[j].Line == 0 && len(n.Content[j].Content) > 0 && f.old(was.Content[i]).Kind == n.Content[j].Kind {
			keep()
		}
		pending = append(pending, n.Content[j:d.ReplEnd]...)
		i, j = d.End, d.ReplEnd
	}
	for i < len(before) {
		keep()
	}
	return append(matches, match{old: len(before), before: pending})
}

// fingerprint spells out the data of n, with each node seen through view.
func fingerprint(out *strings.Builder, n *Node, view func(*Node) *Node) {
	n = view(n)
	out.WriteString(strconv.Itoa(int(n.Kind)) + n.Tag + strconv.Quote(n.Value) + "(")
	for _, child := range n.Content {
		fingerprint(out, child, view)
	}
	out.WriteByte(')')
}
