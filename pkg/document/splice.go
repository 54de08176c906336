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
	s := splicer{File: f, source: f.source(), afresh: map[*Node]bool{}}
	for {
		s.patches, s.doubts = nil, nil
		for _, root := range f.Roots {
			s.root, s.layout = root, layout{}
			s.diff(root, root, place{indent: -1})
		}
		if len(s.patches) == 0 && !f.rewritten {
			return f.text, false, nil
		}
		data, ok := s.apply()
		if ok && (len(s.doubts) == 0 || f.parsesTo(data)) {
			return data, true, nil
		}
		if !s.widen() {
			return nil, false, fmt.Errorf("write %s: the edits cannot be expressed in this file's YAML", f.Name)
		}
	}
}

func (f *File) parsesTo(data []byte) bool {
	again, err := Parse(f.Name, data)
	return err == nil && slices.EqualFunc(again.Roots, f.Roots, Equal)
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

	root      *Node
	layout    layout
	ancestors []*Node
	// doubts holds, for each patch that only parsing can confirm, the nodes around it from the root down.
	doubts   [][]*Node
	quoteAll bool
	afresh   map[*Node]bool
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

func (s *splicer) doubt() { s.doubts = append(s.doubts, slices.Clone(s.ancestors)) }

// widen makes the next attempt coarser, and reports false once nothing is left to try.
func (s *splicer) widen() bool {
	if !s.quoteAll {
		s.quoteAll = true
		return true
	}
	before := len(s.afresh)
	for _, around := range s.doubts {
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
	return &emitter{layout: s.layout, json: p.json, quoteAll: s.quoteAll}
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

// styled returns n in the quoting of the scalar that it replaces, where that can hold it.
func styled(was, n *Node) *Node {
	multiline := strings.Contains(n.Value, "\n")
	if TypeOf(n) != String || n.Kind != yaml.ScalarNode || was.Style&(quoted|block) == 0 || multiline && was.Style&quoted != 0 {
		return n
	}
	out := *n
	out.Style = was.Style&(quoted|block) | n.Style&yaml.TaggedStyle
	return &out
}

// replace writes n in place of the whole of was. A value has a head on the line of its key
// and may have a tail on the lines below; the comment between them stays.
func (s *splicer) replace(was, n *Node, p place) {
	e, n := s.emitter(p), styled(was, n)
	from, end := s.start(was), s.end(was)
	if isBlank(was) && s.at(from-1) > ' ' {
		e.WriteByte(' ')
	}
	if !s.plainSwap(was, n, p, end) {
		s.doubt()
	}
	switch {
	case p.isKey && !p.inFlow:
		s.patch(from, end, e.key(n))
	case p.inFlow, p.indent < 0 && was.Style&yaml.FlowStyle != 0:
		s.patch(from, end, e.String()+e.inline(n, true))
	case p.key == nil && (isBlockCollection(was) || e.asBlock(n) && was.Style&block == 0):
		if isBlockCollection(was) {
			end = s.lineEnd(end)
		}
		e.item(n, s.column(from)+e.Len())
		s.patch(from, end, e.String())
	default:
		s.replaceValue(was, n, p, e)
	}
}

func (s *splicer) replaceValue(was, n *Node, p place, e *emitter) {
	from, headEnd := s.start(was), s.end(was)
	tailFrom, tailEnd := s.lineEnd(headEnd), s.lineEnd(headEnd)
	step := e.step(n)
	if p.key == nil {
		step = 2
	}
	switch {
	case was.Style&block != 0:
		headEnd = s.headerEnd(s.body(was))
		tailFrom = s.lineEnd(headEnd)
		if indent := s.blockIndent(was, tailFrom); indent > p.indent && n.Kind == yaml.ScalarNode {
			step = indent - p.indent
		}
	case isBlockCollection(was):
		first := s.entryStart(was, 0)
		if was.Kind == n.Kind {
			step = s.column(first) - p.indent
		}
		if from, headEnd = max(s.afterColon(p.key), 0), s.afterProperties(was); headEnd == first {
			headEnd = from
		}
		tailFrom = s.endOfLineBefore(first)
		e.WriteByte(' ')
	}
	head := e.String() + e.head(n, step)
	if strings.TrimSpace(head) == "" && p.key != nil {
		if from, head = max(s.afterColon(p.key), 0), ""; s.lineOf(from) != s.lineOf(s.start(was)) && !isBlockCollection(was) {
			from = s.start(was)
		}
	}
	s.patch(from, headEnd, head)
	tail := s.emitter(p)
	tail.tail(n, max(p.indent+step, 0))
	s.patch(tailFrom, tailEnd, tail.String())
}

// blockIndent returns the indentation of a block scalar whose header line ends at offset, or -1.
func (s *splicer) blockIndent(n *Node, offset int) int {
	text := strings.TrimLeft(n.Value, " \t\n")
	if text == "" {
		return -1
	}
	before := n.Value[:len(n.Value)-len(text)]
	own := len(before) - strings.LastIndexByte(before, '\n') - 1
	return s.column(s.skipText(offset, text[:1])-1) - own
}

func (s *source) endOfLineBefore(offset int) int {
	return s.lineEnd(int(s.lines[max(s.lineOf(offset)-2, 0)]))
}

// plainSwap reports the common edit that needs no proof: one short scalar for another.
func (s *splicer) plainSwap(was, n *Node, p place, end int) bool {
	return was.Kind == yaml.ScalarNode && n.Kind == yaml.ScalarNode && !p.isKey && (p.indent >= 0 || p.inFlow) &&
		!isBlank(was) && was.Style&(block|yaml.TaggedStyle) == 0 && was.Anchor == "" && n.Anchor == "" &&
		n.Style&block == 0 && !strings.Contains(n.Value, "\n") && s.at(end) != '#'
}
