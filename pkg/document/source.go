package document

import (
	"bytes"
	"sort"
	"sync"
	"unicode/utf8"
)

// source is a file's text, with the tables that turn the parser's lines and columns into offsets.
type source struct {
	text []byte
	// json is set for JSON, whose lines end only at CR and LF.
	json bool
	// lines holds the offset of each line's first byte.
	lines []int32
	// wide holds, for each character of several bytes, its end and the bytes beyond one
	// that it and all before it take. The parser counts columns in characters.
	wide []wideRune
	// deepEnds caches the end offsets of nodes with several levels below them.
	deepEnds sync.Map
}

type wideRune struct{ end, extra int32 }

func newSource(text []byte, json bool) *source {
	s := &source{text: text, json: json, lines: make([]int32, 1, bytes.Count(text, []byte{'\n'})+1)}
	extra := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c-' ' < utf8.RuneSelf-' ' {
			continue
		}
		width := s.breakAt(i)
		if width > 0 {
			s.lines = append(s.lines, int32(i+width))
		} else if _, width = utf8.DecodeRune(text[i:]); width > 1 {
			extra += width - 1
			s.wide = append(s.wide, wideRune{int32(i + width), int32(extra)})
		}
		i += width - 1
	}
	return s
}

// breakAt returns the length of the line break at i, or 0. The parser knows six of them.
func (s *source) breakAt(i int) int {
	switch s.at(i) {
	case '\n':
		return 1
	case '\r':
		if s.at(i+1) == '\n' {
			return 2
		}
		return 1
	case 0xC2, 0xE2:
		if r, width := utf8.DecodeRune(s.text[i:]); !s.json && (r == 0x85 || r == 0x2028 || r == 0x2029) {
			return width
		}
	}
	return 0
}

// at returns the byte at i, or 0 outside the text.
func (s *source) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

// extraBefore counts the bytes before offset that do not start a character.
func (s *source) extraBefore(offset int) int {
	if i := sort.Search(len(s.wide), func(i int) bool { return int(s.wide[i].end) > offset }); i > 0 {
		return int(s.wide[i-1].extra)
	}
	return 0
}

// offset turns a line and column, both from 1, into an offset.
func (s *source) offset(line, column int) int {
	if line > len(s.lines) {
		return len(s.text)
	}
	start := int(s.lines[line-1])
	offset := start - s.extraBefore(start) + column - 1
	if i := sort.Search(len(s.wide), func(i int) bool { return int(s.wide[i].end-s.wide[i].extra) > offset }); i > 0 {
		offset += int(s.wide[i-1].extra)
	}
	return min(offset, len(s.text))
}

// lineOf returns the line, from 1, that holds offset.
func (s *source) lineOf(offset int) int {
	return sort.Search(len(s.lines), func(i int) bool { return int(s.lines[i]) > offset })
}

// lineStart returns the offset at which the line that holds offset starts.
func (s *source) lineStart(offset int) int { return int(s.lines[s.lineOf(offset)-1]) }

// column counts the characters before offset on its line.
func (s *source) column(offset int) int {
	start := s.lineStart(offset)
	return offset - start - s.extraBefore(offset) + s.extraBefore(start)
}

// lineEnd returns the offset of the first line break at or after offset, or the end of the text.
func (s *source) lineEnd(offset int) int {
	for offset < len(s.text) && s.breakAt(offset) == 0 {
		offset++
	}
	return offset
}

// nextLine returns the offset at which the line after offset's starts.
func (s *source) nextLine(offset int) int {
	end := s.lineEnd(offset)
	return end + s.breakAt(end)
}

// firstOnLine reports whether only blanks stand before offset on its line.
func (s *source) firstOnLine(offset int) bool { return s.skipBlanks(s.lineStart(offset)) >= offset }

// skipBlanks passes spaces and tabs.
func (s *source) skipBlanks(offset int) int {
	for s.at(offset) == ' ' || s.at(offset) == '\t' {
		offset++
	}
	return offset
}

// skipSpace passes blanks, line breaks and comments, and stops at the next token.
func (s *source) skipSpace(offset int) int {
	for {
		offset = s.skipBlanks(offset)
		if s.at(offset) != '#' && s.breakAt(offset) == 0 {
			return offset
		}
		offset = s.nextLine(offset)
	}
}

// newline returns the line break that the text uses around offset.
func (s *source) newline(offset int) string {
	end := s.lineEnd(offset)
	if end == len(s.text) {
		end = s.lineEnd(0)
	}
	if s.at(end) != '\r' {
		return "\n"
	}
	return string(s.text[end : end+s.breakAt(end)])
}

func (s *source) endOfLineBefore(offset int) int {
	return s.lineEnd(int(s.lines[max(s.lineOf(offset)-2, 0)]))
}
