package document

import (
	"bytes"
	"iter"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The parser tells where a node starts. This file finds where its parts end, from what the
// parser already made of them. All of it speaks of nodes as they were parsed.

// old returns n as it was parsed.
func (f *File) old(n *Node) *Node {
	if was, ok := f.was[n]; ok {
		return was
	}
	return n
}

// start returns the offset of n, which is that of its anchor or tag if it has one.
func (f *File) start(n *Node) int { return f.source().offset(n.Line, n.Column) }

func isBlank(n *Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&(quoted|block) == 0
}

func isBlockCollection(n *Node) bool { return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 }

// startsWithKey reports a map with nothing before its first key.
func startsWithKey(n *Node) bool {
	return n.Kind == yaml.MappingNode && len(n.Content) > 0 && n.Content[0].Line == n.Line && n.Content[0].Column == n.Column
}

// afterProperties returns the end of n's anchor and tag, or its start if it has neither.
func (f *File) afterProperties(n *Node) int {
	s, end := f.source(), f.start(n)
	anchor := n.Anchor != ""
	// The parser keeps no trace of a bare `!`. One is n's own unless it starts n's first key, or follows a blank value.
	tag := n.Style&yaml.TaggedStyle != 0 || (!isBlank(n) || !anchor) && !startsWithKey(n)
	for at := end; ; at = s.skipSpace(end) {
		switch {
		case anchor && s.at(at) == '&':
			anchor, end = false, at+1+len(n.Anchor)
		case tag && s.at(at) == '!':
			for tag, end = false, at; s.at(end) > ' '; {
				end++
			}
		default:
			return end
		}
	}
}

// body returns the offset of n's own text, past its anchor and tag.
func (f *File) body(n *Node) int {
	if isBlank(n) {
		return f.afterProperties(n)
	}
	return f.source().skipSpace(f.afterProperties(n))
}

// end returns the offset just past n, before any comment that follows it.
func (f *File) end(n *Node) int {
	n = f.old(n)
	// A walk that asks at each level would go down a deep nest again each time.
	deep := n
	for range 4 {
		if len(deep.Content) == 0 {
			return f.findEnd(n)
		}
		deep = f.old(deep.Content[len(deep.Content)-1])
	}
	ends := &f.source().deepEnds
	end, known := ends.Load(n)
	if !known {
		end = f.findEnd(n)
		ends.Store(n, end)
	}
	return end.(int)
}

func (f *File) findEnd(n *Node) int {
	s := f.source()
	if isBlockCollection(n) {
		return f.end(n.Content[len(n.Content)-1])
	}
	at := f.body(n)
	switch {
	case n.Kind == yaml.AliasNode:
		return at + 1 + len(n.Value)
	case n.Kind != yaml.ScalarNode:
		return f.flowEnd(n, at)
	case n.Style&quoted != 0:
		return quotedEnd(s.text, at)
	case n.Style&block != 0:
		return s.blockScalarEnd(at, n.Value)
	}
	return s.skipText(at, n.Value)
}

// Span returns the offsets in [File.Source] of a parsed node, without its anchor and tag.
func (f *File) Span(n *Node) (start, end int) { return f.body(f.old(n)), f.end(n) }

// LastLine returns the line on which a parsed node ended.
func (f *File) LastLine(n *Node) int { return f.source().lineOf(f.end(n)) }

// LineAt returns the line, from 1, of an offset into [File.Source].
func (f *File) LineAt(offset int) int { return f.source().lineOf(offset) }

// Lineage yields the parsed values from just below root down to n, each with its key, which is
// nil in a list. It goes by positions, so it costs nothing for the rest of the tree.
func (f *File) Lineage(root, n *Node) iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		for at := root; at != n; {
			parent := f.old(at)
			i := sort.Search(len(parent.Content), func(i int) bool {
				child := parent.Content[i]
				return child.Line > n.Line || child.Line == n.Line && child.Column > n.Column
			}) - 1
			if i < 0 {
				return
			}
			var key *Node
			if at = parent.Content[i]; parent.Kind == yaml.MappingNode && i > 0 {
				key = parent.Content[i-1]
			}
			if !yield(key, at) {
				return
			}
		}
	}
}

// bracketed tells a flow collection from the lone pair in `[a: b]`.
func (f *File) bracketed(n *Node) bool {
	return n.Kind == yaml.SequenceNode || len(n.Content) == 0 ||
		f.source().at(f.body(n)) == '{' && f.body(n) != f.start(n.Content[0])
}

func (f *File) flowEnd(n *Node, open int) int {
	s, at := f.source(), open+1
	if len(n.Content) > 0 {
		if at = f.end(n.Content[len(n.Content)-1]); !f.bracketed(n) {
			return at
		}
	}
	for at = s.skipSpace(at); s.at(at) == ',' || s.at(at) == ':'; {
		at = s.skipSpace(at + 1)
	}
	return min(at+1, len(s.text))
}

// quotedEnd returns the offset past the quoted scalar that starts at open.
func quotedEnd(text []byte, open int) int {
	for at := open + 1; at < len(text); at++ {
		switch c, quote := text[at], text[open]; {
		case quote == '"' && c == '\\', quote == '\'' && c == quote && at+1 < len(text) && text[at+1] == quote:
			at++
		case c == quote:
			return at + 1
		}
	}
	return len(text)
}

// skipText passes the text that gave a plain or block scalar its value. Folding and
// indentation change only white space, so all other bytes are there in order.
func (s *source) skipText(at int, value string) int {
	if end := at + len(value); end <= len(s.text) && string(s.text[at:end]) == value {
		return end
	}
	for i := range len(value) {
		if value[i] > ' ' {
			at += bytes.IndexByte(s.text[at:], value[i]) + 1
		}
	}
	return at
}

// headerEnd returns the end of a block scalar's indicators, such as `|2-`.
func (s *source) headerEnd(at int) int {
	for strings.IndexByte("|>+-123456789", s.at(at)) >= 0 {
		at++
	}
	return at
}

func (s *source) blockScalarEnd(header int, value string) int {
	text := strings.TrimRight(value, " \t\n")
	end, blankLines := s.lineEnd(header), strings.Count(value, "\n")
	if text != "" {
		end = s.lineEnd(s.skipText(s.nextLine(header), text))
		blankLines = strings.Count(strings.TrimSuffix(value[len(text):], "\n"), "\n")
	}
	for range blankLines {
		end = s.lineEnd(s.nextLine(end))
	}
	return end
}

// afterColon returns the offset past the colon that follows key, or -1 if there is none.
func (f *File) afterColon(key *Node) int {
	s := f.source()
	if at := s.skipSpace(f.end(key)); s.at(at) == ':' {
		return at + 1
	}
	return -1
}
