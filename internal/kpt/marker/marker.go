// Package marker finds the `# kpt-set:` comments by which a setter owns a field.
package marker

import (
	"bytes"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

const keyword = "kpt-set"

// Offsets returns the offset of each `#` in text that starts a marker. Blanks, letter case,
// `_` for `-` and a missing colon make no difference.
func Offsets(text []byte) []int {
	var offsets []int
	for at := 0; ; at++ {
		skip := bytes.IndexByte(text[at:], '#')
		if skip < 0 {
			return offsets
		}
		if at += skip; keywordEnd(text[at:]) > 0 {
			offsets = append(offsets, at)
		}
	}
}

// Lines returns, in order, the lines of a file that have a marker.
func Lines(file *document.File) []int {
	lines := Offsets(file.Source())
	for i, offset := range lines {
		lines[i] = file.LineAt(offset)
	}
	return lines
}

// keywordEnd returns where the pattern starts in a comment that is a marker, or 0.
func keywordEnd(comment []byte) int {
	rest := bytes.TrimLeft(comment[1:], " \t")
	if len(rest) < len(keyword) || rest[3] != '-' && rest[3] != '_' ||
		!bytes.EqualFold(rest[:3], []byte("kpt")) || !bytes.EqualFold(rest[4:len(keyword)], []byte("set")) {
		return 0
	}
	rest = bytes.TrimLeft(rest[len(keyword):], " \t")
	rest, colon := bytes.CutPrefix(rest, []byte(":"))
	if !colon && !bytes.HasPrefix(rest, []byte("$")) {
		return 0
	}
	return len(comment) - len(rest)
}

// Cut finds the marker in a line or a comment. It returns what stands before it, and its
// pattern without any remark that follows.
func Cut(line string) (before, pattern string, found bool) {
	text := []byte(line)
	offsets := Offsets(text)
	if len(offsets) == 0 {
		return line, "", false
	}
	at := offsets[0]
	pattern = line[at+keywordEnd(text[at:]):]
	if rest := strings.TrimLeft(pattern, " \t"); !strings.HasPrefix(rest, "# ") {
		pattern = rest // a pattern may itself start with `#`
	}
	for _, remark := range [...]string{" # ", "\t#", "  #"} {
		pattern, _, _ = strings.Cut(pattern, remark)
	}
	// A `#` that touches its word starts a remark only after the last setter, so ` #${channel}` is text.
	if last := strings.LastIndexByte(pattern, '}'); last >= 0 {
		tail, _, _ := strings.Cut(pattern[last:], " #")
		pattern = pattern[:last] + tail
	}
	return line[:at], strings.TrimSpace(pattern), true
}

// On returns the pattern and the line of the marker on a value, whose key is nil in a list.
// The line is 0 if there is none.
func On(file *document.File, key, value *document.Node) (pattern string, line int) {
	for _, comment := range file.Comments(key, value) {
		if _, pattern, found := Cut(comment.Text); found {
			return pattern, comment.Line
		}
	}
	return "", 0
}
