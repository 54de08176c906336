package document

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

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
	if !s.plainSwap(was, n, p, end) && !s.plainBlockSwap(was, n, p, e) {
		s.confirmLater()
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

// plainSwap reports the common edit that needs no proof: one short scalar for another.
func (s *splicer) plainSwap(was, n *Node, p place, end int) bool {
	return was.Kind == yaml.ScalarNode && n.Kind == yaml.ScalarNode && !p.isKey && (p.indent >= 0 || p.inFlow) &&
		!isBlank(was) && was.Style&(block|yaml.TaggedStyle) == 0 && was.Anchor == "" && n.Anchor == "" &&
		n.Style&block == 0 && !strings.Contains(n.Value, "\n") && s.at(end) != '#'
}

// plainBlockSwap reports another: new text for a literal block, at its indentation. Neither
// text may start with white space or keep blank lines at its end.
func (s *splicer) plainBlockSwap(was, n *Node, p place, e *emitter) bool {
	ordinary := func(n *Node) bool {
		return n.Style == yaml.LiteralStyle && n.Anchor == "" && n.Value != "" && n.Value[0] > ' ' &&
			strings.TrimSuffix(n.Value, "\n") == strings.TrimRight(n.Value, " \t\n")
	}
	if p.key == nil || p.indent < 0 || !ordinary(was) || !ordinary(n) || !e.asBlockScalar(n) || s.end(was) == len(s.source.text) {
		return false
	}
	header := s.source.text[s.start(was):s.headerEnd(s.start(was))]
	return (string(header) == "|" || string(header) == "|-") && s.blockIndent(was, s.lineEnd(s.start(was))) > p.indent
}
