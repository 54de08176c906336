package document

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Bytes returns the file with its edits spliced in, as UTF-8, and whether any data changed.
// The result parses to exactly the edited tree. Where a splice cannot give that, the nodes
// around it are encoded afresh, one level at a time.
func (f *File) Bytes() (data []byte, changed bool, err error) {
	if !f.Edited() {
		return f.text, false, nil
	}
	if bytes.IndexByte(f.text, '&') >= 0 {
		f.expandOrphans()
	}
	if f.isJSON {
		f.keepJSON(f.Roots[0], false)
	}
	s := splicer{File: f, source: f.source(), afresh: map[*Node]bool{}, editedLines: f.editedLines()}
	for {
		s.patches, s.unconfirmed = nil, nil
		for _, root := range f.Roots {
			s.root, s.layout = root, layout{}
			s.diff(root, root, place{indent: -1, json: f.isJSON})
		}
		if len(s.patches) == 0 && !f.rewritten {
			return f.text, false, nil
		}
		data, ok := s.apply()
		if ok && (len(s.unconfirmed) == 0 || f.parsesTo(data)) {
			return data, true, nil
		}
		if !s.widen() {
			return nil, false, fmt.Errorf("write %s: the edits cannot be expressed in this file's YAML", f.Name)
		}
	}
}

// editedLines returns, in order, the lines on which edited nodes start.
func (f *File) editedLines() []int {
	lines := make([]int, 0, len(f.was)+len(f.verbatim))
	for _, was := range f.was {
		lines = append(lines, was.Line)
	}
	for n := range f.verbatim {
		lines = append(lines, n.Line)
	}
	slices.Sort(lines)
	return lines
}

// editedBetween reports whether an edited node starts on one of two lines, or between them.
func (s *splicer) editedBetween(first, last int) bool {
	i, _ := slices.BinarySearch(s.editedLines, first)
	return i < len(s.editedLines) && s.editedLines[i] <= last
}

func (f *File) parsesTo(data []byte) bool {
	again, err := Parse(f.Name, data)
	return err == nil && (again.isJSON || !f.isJSON) && slices.EqualFunc(again.Roots, f.Roots, Equal)
}

// A patch replaces text[from:to]. Its text has "\n" for the file's line break.
type patch struct {
	from, to int
	text     string
}

// A splicer compares what a file's nodes were with what they are, and collects patches.
type splicer struct {
	*File
	*source
	patches []patch
	// editedLines lets the comparison pass over entries that nothing has touched.
	editedLines []int

	root      *Node
	layout    layout
	ancestors []*Node
	// unconfirmed holds, for each patch that only parsing can confirm, the nodes around it from the root down.
	unconfirmed [][]*Node
	quoteAll    bool
	afresh      map[*Node]bool
}

// place describes where a node stands.
type place struct {
	// indent is the column of the enclosing block's keys or dashes, and -1 at the root.
	indent int
	// key is the key that a map's value stands under, as parsed.
	key                 *Node
	isKey, inFlow, json bool
}

func (s *splicer) patch(from, to int, text string) {
	if from != to || text != "" {
		s.patches = append(s.patches, patch{from, to, text})
	}
}

func (s *splicer) confirmLater() { s.unconfirmed = append(s.unconfirmed, slices.Clone(s.ancestors)) }

// widen makes the next attempt coarser, and reports false once nothing is left to try.
func (s *splicer) widen() bool {
	if !s.quoteAll {
		s.quoteAll = true
		return true
	}
	before := len(s.afresh)
	for _, around := range s.unconfirmed {
		if len(around) > 0 {
			s.afresh[around[len(around)-1]] = true
		}
	}
	return len(s.afresh) > before
}

// apply reports false if patches overlap, which takes a syntax that the spans misread.
func (s *splicer) apply() ([]byte, bool) {
	slices.SortStableFunc(s.patches, func(a, b patch) int { return cmp.Compare(a.from, b.from) })
	text, size := s.source.text, len(byteOrderMark)
	for _, p := range s.patches {
		size += len(p.text)
	}
	out, at := make([]byte, 0, len(text)+size), 0
	if s.utf8BOM {
		out = append(out, byteOrderMark...)
	}
	for _, p := range s.patches {
		if p.from < at || p.to < p.from {
			return nil, false
		}
		if strings.Contains(p.text, "\n") {
			p.text = strings.ReplaceAll(p.text, "\n", s.newline(p.from))
		}
		out, at = append(append(out, text[at:p.from]...), p.text...), p.to
	}
	return append(out, text[at:]...), true
}

// diff patches the text of the parsed node so that it reads as n.
func (s *splicer) diff(parsed, n *Node, p place) {
	was := s.old(parsed)
	if text, ok := s.verbatim[parsed]; ok && !s.quoteAll {
		s.spliceVerbatim(parsed, text)
		return
	}
	switch {
	case was.Kind != n.Kind || len(s.afresh) > 0 && s.afresh[parsed]:
	case len(was.Content) > 0 && len(n.Content) > 0:
		s.ancestors = append(s.ancestors, parsed)
		s.diffEntries(was, n, p)
		s.ancestors = s.ancestors[:len(s.ancestors)-1]
		return
	case was == n, was.Kind == yaml.AliasNode && was.Value == n.Value:
		return
	case was.Kind != yaml.AliasNode && len(was.Content) == 0 && Equal(was, n):
		return
	}
	s.replace(was, n, p)
}

func (s *splicer) emitter(p place) *emitter {
	if s.layout.mapIndent == 0 {
		s.layout = s.layoutOf(s.root)
	}
	return &emitter{layout: s.layout, json: p.json, onlyJSON: s.isJSON, quoteAll: s.quoteAll}
}

// layoutOf takes the indentation from the first map and the first list that stand under a key.
func (f *File) layoutOf(root *Node) layout {
	found := layout{mapIndent: -1, listIndent: -1}
	var search func(n *Node)
	search = func(n *Node) {
		for i := 0; i < len(n.Content) && min(found.mapIndent, found.listIndent) < 0; i++ {
			child := f.old(n.Content[i])
			if !isBlockCollection(child) {
				continue
			}
			if n.Kind == yaml.MappingNode && i%2 == 1 {
				step := f.source().column(f.entryStart(child, 0)) - f.source().column(f.entryStart(n, 0))
				if child.Kind == yaml.MappingNode && found.mapIndent < 0 {
					found.mapIndent = step
				} else if child.Kind == yaml.SequenceNode && found.listIndent < 0 {
					found.listIndent = step
				}
			}
			search(child)
		}
	}
	search(f.old(root))
	if found.mapIndent < 1 || found.mapIndent > 9 {
		found.mapIndent = defaultLayout.mapIndent
	}
	found.listIndent = max(found.listIndent, 0)
	return found
}
