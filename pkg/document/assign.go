package document

import (
	"slices"
	"strings"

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
	walk(n, func(n *Node) {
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

// AdoptComments returns the file with the line comments that each of sources has, and the node
// at the same index of targets lacks. The file must not have been edited, and each pair holds equal data.
func (f *File) AdoptComments(targets, sources []*Node) []byte {
	s := splicer{File: f, source: f.source()}
	var adopt func(key, n, otherKey, other *Node)
	adopt = func(key, n, otherKey, other *Node) {
		text := other.LineComment
		if otherKey != nil && text == "" {
			text = otherKey.LineComment
		}
		if text != "" && text != n.LineComment && (key == nil || text != key.LineComment) && !strings.Contains(text, "\n") {
			s.remark(key, n, text)
		}
		for i := 0; n.Kind == yaml.SequenceNode && i < min(len(n.Content), len(other.Content)); i++ {
			adopt(nil, n.Content[i], nil, other.Content[i])
		}
		for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
			if j := i; j < len(other.Content) && other.Content[j].Value == n.Content[i].Value {
				adopt(n.Content[i], n.Content[i+1], other.Content[j], other.Content[j+1])
			} else if k, v := Entry(other, n.Content[i].Value); k != nil && len(n.Content) < 200 {
				adopt(n.Content[i], n.Content[i+1], k, v)
			}
		}
	}
	for i, n := range targets {
		adopt(nil, n, nil, sources[i])
	}
	if data, ok := s.apply(); ok && (len(s.patches) == 0 || f.parsesTo(data)) {
		return data
	}
	return f.text
}

// remark sets the comment of a value, if that has a line's end to itself.
func (s *splicer) remark(key, n *Node, text string) {
	if comments := s.Comments(key, n); len(comments) > 0 {
		at := s.offset(comments[0].Line, comments[0].Column)
		s.patch(at, s.lineEnd(at), text)
		return
	}
	at := s.end(n)
	if n.Style&block != 0 {
		at = s.headerEnd(s.body(n))
	} else if isBlockCollection(n) && key != nil {
		at = max(s.afterColon(key), 0)
	}
	if end := s.skipBlanks(at); end == s.lineEnd(at) {
		s.patch(at, end, " "+text)
	}
}

// Split cuts the text into its documents, one for each of Roots, without their markers. The
// header is what stands above the first and apart from it, such as a licence.
func (f *File) Split() (header string, documents []string) {
	s := f.source()
	starts := make([]int, len(f.Roots)+1)
	starts[len(f.Roots)] = len(f.text)
	for i, root := range f.Roots {
		line := min(root.Line, len(s.lines))
		if isBlank(root) {
			line = s.lineOf(max(f.start(root)-1, 0)) // the parser places an empty document at what follows it
		}
		// Go up to the marker or, in the first document, to a blank line.
		for line > 1 && !s.hasToken(s.offset(line, 1), "---") && (i > 0 || strings.TrimSpace(f.Line(line-1)) != "") {
			line--
		}
		starts[i] = s.offset(line, 1)
	}
	for i := range f.Roots {
		text := string(f.text[starts[i]:max(starts[i], starts[i+1])])
		if s.hasToken(starts[i], "---") {
			text = strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(text[len("---"):], " \t"), "\r"), "\n")
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += s.newline(0)
		}
		documents = append(documents, text)
	}
	return string(f.text[:starts[0]]), documents
}

// Join is the reverse of [File.Split], in the file's line breaks and with its byte order mark.
func (f *File) Join(header string, documents []string) []byte {
	text := strings.ReplaceAll(header+strings.Join(documents, "---\n"), "\r\n", "\n")
	if f.utf8BOM {
		text = byteOrderMark + text
	}
	return []byte(strings.ReplaceAll(text, "\n", f.source().newline(0)))
}

// EncodeJSON returns n on one line of JSON.
func EncodeJSON(n *Node) []byte {
	e := emitter{json: true}
	return []byte(e.inline(Copy(n), true))
}
