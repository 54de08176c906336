package migrate

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// text is a kustomization as nodes and as lines. A pass edits both: the nodes say what the
// result must mean, and the lines how it should look.
type text struct {
	*document.File
	root *document.Node
	// input is the text as it was given, with its byte order mark.
	input []byte
	// lines has a blank at index 0, so that it counts from 1 as nodes do. Each ends in its line break.
	lines   []string
	newline string
	// data marks the lines that lie inside a scalar, where a # starts no comment.
	data map[int]bool
}

func parseText(data []byte) (*text, error) {
	file, err := document.Parse("", data)
	if err != nil {
		return nil, err
	}
	if len(file.Roots) == 0 || document.TypeOf(file.Roots[0]) != document.Map {
		return nil, errors.New("the file is not a map")
	}
	k := &text{File: file, input: data, root: file.Roots[0], lines: []string{""}, newline: "\n", data: map[int]bool{}}
	if strings.Contains(string(file.Source()), "\r\n") {
		k.newline = "\r\n"
	}
	k.lines = slices.AppendSeq(k.lines, strings.Lines(string(file.Source())))
	if last := len(k.lines) - 1; file.LineAt(len(file.Source())-1) != last {
		return nil, errors.New("the file has line breaks other than LF and CRLF")
	} else if !strings.HasSuffix(k.lines[last], "\n") {
		k.lines[last] += k.newline
	}
	document.Walk(k.root, func(n *document.Node) {
		for line := n.Line + 1; n.Kind == yaml.ScalarNode && line <= k.LastLine(n); line++ {
			k.data[line] = true
		}
	})
	return k, nil
}

// result returns the edited lines if they say what the edited nodes do.
func (k *text) result() ([]byte, error) {
	if k.untouched() {
		return k.input, nil
	}
	return k.BytesAs(k.joined())
}

func (k *text) untouched() bool { return !k.Edited() && k.joined() == string(k.Source()) }

func (k *text) joined() string {
	out := strings.Join(k.lines, "")
	if source := k.Source(); source[len(source)-1] != '\n' {
		return strings.TrimSuffix(out, k.newline)
	}
	return out
}

// spliced returns the text of the edited nodes, whatever the lines say.
func (k *text) spliced() ([]byte, error) {
	data, changed, err := k.Bytes()
	if err == nil && !changed {
		return k.input, nil
	}
	return data, err
}

func (k *text) isComment(line int) bool {
	return !k.data[line] && strings.HasPrefix(strings.TrimLeft(k.lines[line], " \t"), "#")
}

func (k *text) isBlank(line int) bool { return strings.TrimSpace(k.lines[line]) == "" }

// comments returns the comment of each line that may hold one. A # in a value counts too, before an edit and after it alike.
func (k *text) comments() []string {
	var all []string
	for line, text := range k.lines {
		if comment := commentStart().FindStringIndex(text); comment != nil && !k.data[line] {
			all = append(all, strings.TrimSpace(text[comment[0]:]))
		}
	}
	return all
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

var (
	// commentedKey matches a top-level key of a kustomization that is commented out.
	commentedKey = lazy(`^ *#+ ?([a-z][A-Za-z0-9]*):(?:\s*(?:#.*)?| \S+)\s*$`)
	// commentedEntry matches the start of a commented-out list entry, up to its text.
	commentedEntry = lazy(`^ *#+ *- +`)
	// commentStart matches a # that may open a comment.
	commentStart = lazy(`(?:^|[ \t])#`)
	// blockHeader matches what opens a block scalar.
	blockHeader = lazy(`^[|>][-+1-9]{0,2}$`)
	// scaffoldMarker matches the comments at which generators insert entries, as in #+kubebuilder:scaffold:x.
	scaffoldMarker = lazy(`^ *#+ *\+\w+:`)
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// A section is the lines of one top-level key: its comment above, from head; the key, at key;
// and its entries, live or commented out, to last.
type section struct {
	head, key, last int
	// indent is the column of the entries, from 0, or -1 if there are none.
	indent int
}

func (k *text) sectionOf(key, value *document.Node) section {
	s := section{head: key.Line, key: key.Line, last: k.extend(k.LastLine(value), document.TypeOf(value) != document.List && k.isLabels(key)), indent: -1}
	above := 0
	if i := slices.Index(k.root.Content, key); i > 0 {
		above = k.extend(k.LastLine(k.root.Content[i-1]), false)
	}
	// Comments above the first key speak of the whole file.
	for above > 0 && s.head-1 > above && k.isComment(s.head-1) {
		s.head--
	}
	for line := s.key + 1; line <= s.last && s.indent < 0; line++ {
		if !k.isComment(line) && !k.isBlank(line) {
			s.indent = indentOf(k.lines[line])
		}
	}
	return s
}

func (k *text) isLabels(key *document.Node) bool {
	return strings.EqualFold(key.Value, string(CommonLabels))
}

// extend returns the last of the comment lines after line that belong to the same key:
// commented-out entries with their further lines, scaffold markers, and whatever lies between.
func (k *text) extend(line int, isMap bool) int {
	last, inEntry := line, true
	for line++; line < len(k.lines) && (k.isComment(line) || k.isBlank(line)); line++ {
		text := k.lines[line]
		if commentedKey().MatchString(text) && indentOf(text) <= k.root.Column-1 {
			break
		}
		indented := !k.isBlank(line) && (indentOf(text) >= k.root.Column || strings.HasPrefix(strings.TrimLeft(text, " "), "#  "))
		if inEntry = inEntry && indented || !isMap && (commentedEntry().MatchString(text) || scaffoldMarker().MatchString(text)); inEntry {
			last = line
		}
	}
	return last
}

// shift moves lines from first to last to the right, or to the left if by is negative.
// A commented-out line moves too, so that it stays in step once enabled.
func (k *text) shift(first, last, by int) {
	for line := first; line <= last; line++ {
		text := k.lines[line]
		at := 0
		if k.isComment(line) && text[0] == '#' {
			if at = len(text) - len(strings.TrimLeft(text, "#")); !commentedEntry().MatchString(text) && indentOf(text[at:]) < 2 {
				continue // prose
			}
			// With nothing between # and the entry, editors and people alike expect the # to move with it.
			if by > 0 && indentOf(text[at:]) < 2 {
				at = 0
			}
		}
		if by < 0 {
			k.lines[line] = text[:at] + text[at+min(-by, indentOf(text[at:])):]
		} else if strings.TrimRight(text, "\r\n") != "" {
			k.lines[line] = text[:at] + strings.Repeat(" ", by) + text[at:]
		}
	}
}

// insertAt puts word before a column of a line, counted in characters from 1.
func (k *text) insertAt(line, column int, word string) {
	runes := []rune(k.lines[line])
	at := min(column-1, len(runes))
	k.lines[line] = string(runes[:at]) + word + string(runes[at:])
}
