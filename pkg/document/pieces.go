package document

import (
	"bytes"
	"runtime"
	"slices"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"
)

// pieceSize is how much text one goroutine parses at a time.
const pieceSize = 64 << 10

// A piece is a run of whole lines that should parse alone.
type piece struct {
	start, end int
	roots      []*Node
	survey     survey
}

// parsePieces parses a large file on all cores, cut between documents or between the entries
// of a top-level `items`. A cut is only a guess: one inside a quoted scalar, or between an
// anchor and its alias, leaves a piece that does not parse. It then reports false, as it does
// for any fault, and the caller parses the file whole.
func (f *File) parsePieces() bool {
	if len(f.text) < 2*pieceSize {
		return false
	}
	s := f.source()
	cuts, isList := s.documentCuts(), false
	if len(cuts) < 3 {
		cuts, isList = s.itemCuts(), true
	}
	if len(cuts) < 3 {
		return false
	}
	pieces := make([]piece, len(cuts)-1)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range pieces {
		p := &pieces[i]
		p.start, p.end = cuts[i], cuts[i+1]
		p.survey.shift = s.lineOf(p.start) - 1
		group.Go(func() error { return p.parse(f.text[p.start:p.end]) })
	}
	if group.Wait() != nil {
		return false
	}
	if isList {
		return f.joinItems(pieces)
	}
	for _, p := range pieces {
		f.Roots, f.repeats = append(f.Roots, p.roots...), f.repeats || p.survey.repeats
	}
	return true
}

func (p *piece) parse(text []byte) (err error) {
	if p.roots, err = decode(text); err != nil {
		return err
	}
	if n, fault := p.survey.run(p.roots, len(text)); n != nil {
		return fault
	}
	return nil
}

// joinItems parses the text around the pieces, and puts their entries under its `items`.
func (f *File) joinItems(pieces []piece) bool {
	s, start, end := f.source(), pieces[0].start, pieces[len(pieces)-1].end
	// Blank lines in place of the entries keep the positions of what follows them.
	gap := bytes.Repeat([]byte("\r\n"), s.lineOf(end)-s.lineOf(start))
	var frame piece
	if frame.parse(slices.Concat(f.text[:start], gap, f.text[end:])) != nil || len(frame.roots) != 1 || frame.survey.anchored != nil {
		return false
	}
	key, items := Entry(frame.roots[0], "items")
	if key == nil || key.Column != 1 || key.Line != s.lineOf(s.itemsKey()) || TypeOf(items) != Null || frame.roots[0].Style != 0 {
		return false
	}
	repeats := frame.survey.repeats
	for i, p := range pieces {
		if len(p.roots) != 1 || p.roots[0].Kind != yaml.SequenceNode {
			return false
		}
		if i == 0 {
			*items = *p.roots[0]
		} else {
			items.Content = append(items.Content, p.roots[0].Content...)
		}
		repeats = repeats || p.survey.repeats
	}
	f.Roots, f.repeats = frame.roots, repeats
	return true
}

// documentCuts returns the start of the text, offsets of `---` lines a piece apart, and the end.
func (s *source) documentCuts() []int {
	cuts := []int{0}
	for _, line := range s.lines {
		if at := int(line); at-cuts[len(cuts)-1] >= pieceSize && s.hasToken(at, "---") {
			cuts = append(cuts, at)
		}
	}
	return append(cuts, len(s.text))
}

// itemsKey returns the offset of the first line that starts with `items:`, or -1.
func (s *source) itemsKey() int {
	for _, line := range s.lines {
		if s.hasToken(int(line), "items:") {
			return int(line)
		}
	}
	return -1
}

// itemCuts returns the start of the first entry of `items`, of others a piece apart, and the list's end.
func (s *source) itemCuts() []int {
	key := s.itemsKey()
	if key < 0 {
		return nil
	}
	dash := s.skipSpace(key + len("items:"))
	if !s.hasToken(dash, "-") || !s.firstOnLine(dash) {
		return nil
	}
	cuts, indent := []int{s.lineStart(dash)}, s.column(dash)
	for _, line := range s.lines[s.lineOf(dash):] {
		at := int(line)
		first := s.skipBlanks(at)
		switch {
		case first-at > indent || s.at(first) == '#' || s.breakAt(first) > 0 || first == len(s.text):
		case first-at == indent && s.hasToken(first, "-"):
			if at-cuts[len(cuts)-1] >= pieceSize {
				cuts = append(cuts, at)
			}
		case first == at:
			return append(cuts, at)
		default:
			return nil
		}
	}
	return append(cuts, len(s.text))
}

// hasToken reports whether token stands at offset, followed by white space or the end.
func (s *source) hasToken(offset int, token string) bool {
	end := offset + len(token)
	return end <= len(s.text) && string(s.text[offset:end]) == token && s.at(end) <= ' '
}
