package document

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// entryStart returns the offset of the key or dash at Content[i] of a parsed collection.
func (f *File) entryStart(n *Node, i int) int {
	switch {
	case n.Style&yaml.FlowStyle != 0:
		return f.start(n.Content[i])
	case i == 0:
		return f.body(n)
	}
	return f.source().skipSpace(f.end(n.Content[i-1]))
}

// diffEntries patches a collection entry by entry. Neither was nor n is empty.
func (s *splicer) diffEntries(was, n *Node, outer place) {
	step := stride(n.Kind)
	p := place{inFlow: was.Style&yaml.FlowStyle != 0, indent: was.Column - 1, json: outer.json}
	if p.inFlow && outer.indent < 0 && !outer.inFlow {
		p.json = p.json || s.old(was.Content[0]).Style == yaml.DoubleQuotedStyle
	} else if !p.inFlow && was.Content[0].Line != was.Line { // an anchor or a tag may stand above the entries
		p.indent = s.column(s.body(was))
	}
	if was == n || slices.Equal(was.Content, n.Content) {
		s.diffInPlace(was, 0, len(was.Content), p)
		return
	}
	at := 0
	for _, m := range s.align(was, n) {
		if at < m.old || len(m.before) > 0 {
			if p.inFlow {
				s.spliceFlow(was, at, m.old, m.before, p)
			} else {
				s.spliceBlock(was, at, m.old, m.before, p)
			}
		}
		if at = m.old + step; m.old < len(was.Content) {
			s.diffEntry(was.Content[m.old:][:step], n.Content[m.new:][:step], p)
		}
	}
}

// diffEntry patches one entry that stays: a key and its value, or an item of a list.
func (s *splicer) diffEntry(was, now []*Node, p place) {
	if len(was) == 2 {
		p.isKey = true
		s.diff(was[0], now[0], p)
		p.isKey, p.key = false, s.old(was[0])
	}
	s.diff(was[len(was)-1], now[len(now)-1], p)
}

// diffInPlace patches Content[from:to] of a collection that has the entries it had. The halves of a long one go in parallel.
func (s *splicer) diffInPlace(n *Node, from, to int, p place) {
	const many = 2000
	step := stride(n.Kind)
	if to-from > many {
		middle := (from + to) / 4 * 2
		other := *s
		other.patches, other.unconfirmed, other.ancestors = nil, nil, slices.Clone(s.ancestors)
		var second sync.WaitGroup
		second.Go(func() { other.diffInPlace(n, middle, to, p) })
		s.diffInPlace(n, from, middle, p)
		second.Wait()
		s.patches, s.unconfirmed = append(s.patches, other.patches...), append(s.unconfirmed, other.unconfirmed...)
		return
	}
	for i := from; i < to; i += step {
		if next := i + step; next == len(n.Content) || s.editedBetween(n.Content[i].Line, n.Content[next].Line) {
			s.diffEntry(n.Content[i:next], n.Content[i:next], p)
		}
	}
}

// spliceBlock writes added in place of Content[from:to]. An entry that goes takes its own
// lines with it, and leaves the comment lines around it.
func (s *splicer) spliceBlock(was *Node, from, to int, added []*Node, p place) {
	e, step := s.emitter(p), stride(was.Kind)
	lineEnd := func(i int) int { return s.lineEnd(s.end(was.Content[i+step-1])) }
	first := s.entryStart(was, 0)
	if from == 0 && (!s.firstOnLine(first) || s.lineOf(first) == 1) {
		s.confirmLater()
		e.entries(was.Kind, added, p.indent)
		if to == len(was.Content) {
			s.patch(first, lineEnd(to-step), e.String())
			return
		}
		if len(added) > 0 {
			e.newline(p.indent)
		}
		rest := first
		if to > 0 {
			for rest = lineEnd(to - step); s.breakAt(rest) > 0; {
				rest = s.skipBlanks(s.nextLine(rest))
			}
		}
		s.patch(first, rest, e.String())
		return
	}
	var at int
	if from < to || from == 0 {
		at = s.endOfLineBefore(s.entryStart(was, from))
	} else {
		at = lineEnd(from - step)
	}
	if len(added) > 0 {
		e.newline(p.indent)
		e.entries(was.Kind, added, p.indent)
		s.patch(at, at, e.String())
	}
	for i := from; i < to; i += step {
		s.patch(s.endOfLineBefore(s.entryStart(was, i)), lineEnd(i), "")
	}
	if from < to || from == 0 || e.open || !s.plainAddition(was, from-step, added, at) {
		s.confirmLater()
	}
}

// plainAddition reports the common edit that needs no proof: a short key and its value,
// on new lines after an ordinary entry.
func (s *splicer) plainAddition(was *Node, previous int, added []*Node, at int) bool {
	if was.Kind != yaml.MappingNode || len(added) != 2 || len(added[0].Value) > 128 || at == len(s.source.text) {
		return false
	}
	ordinary := func(key *Node) bool { return key.Kind == yaml.ScalarNode && s.at(s.end(key)) == ':' }
	safe := ordinary(s.old(was.Content[0])) && ordinary(s.old(was.Content[previous]))
	for _, n := range added {
		Walk(n, func(n *Node) { safe = safe && n.Line == 0 && n.Kind != yaml.AliasNode && n.Anchor == "" })
	}
	// A block scalar that keeps its blank lines would lose those after the new key.
	last := s.old(was.Content[previous+1])
	for isBlockCollection(last) {
		last = s.old(last.Content[len(last.Content)-1])
	}
	return safe && (last.Style&block == 0 || s.at(s.headerEnd(s.body(last))-1) != '+' && strings.TrimSpace(last.Value) != "")
}

// spliceFlow is spliceBlock between brackets.
func (s *splicer) spliceFlow(was *Node, from, to int, added []*Node, p place) {
	if !s.plainFlowEdit(was, added) {
		s.confirmLater()
	}
	separator := ", "
	if first := s.entryStart(was, 0); s.firstOnLine(first) {
		separator = ",\n" + string(s.source.text[s.lineStart(first):first])
	}
	text := s.emitter(p).flowEntries(was.Kind, added, separator)
	start := func(i int) int { return s.entryStart(was, i) }
	endBefore := func(i int) int { return s.end(was.Content[i-1]) }
	switch {
	case from < to && len(added) > 0:
		s.patch(start(from), endBefore(to), text)
	case from < to && to < len(was.Content):
		s.patch(start(from), start(to), "")
	case from < to:
		s.patch(endBefore(from), endBefore(to), "")
	case from > 0:
		s.patch(endBefore(from), endBefore(from), separator+text)
	default:
		s.patch(start(0), start(0), text+separator)
	}
}

// plainFlowEdit reports the common edit that needs no proof: short new entries, in brackets
// that hold one short line of ordinary ones.
func (s *splicer) plainFlowEdit(was *Node, added []*Node) bool {
	const short = 256
	start, end := s.start(was), s.end(was)
	if end <= start || end-start > short || s.lineEnd(start) < end || bytes.ContainsAny(s.source.text[start:end], "?#!&*") {
		return false
	}
	safe := s.bracketed(was)
	for _, n := range was.Content {
		Walk(n, func(n *Node) {
			old := s.old(n)
			safe = safe && old.Line > 0 && !isBlank(old) && (old.Kind == yaml.ScalarNode || s.bracketed(old))
		})
	}
	for i, n := range added {
		isKey := was.Kind == yaml.MappingNode && i%2 == 0
		safe = safe && n.Kind == yaml.ScalarNode && n.Line == 0 && n.Anchor == "" && n.Style&yaml.TaggedStyle == 0 &&
			len(n.Value) <= short/2 && (!isKey || TypeOf(n) == String)
	}
	return safe
}
