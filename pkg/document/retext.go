package document

import (
	"bytes"
	"strings"
)

// Some rewrites are about comments as much as data, and are best made on text. This file lets
// them be, under the splicer's guarantee.

// BytesAs is [File.Bytes] for a caller that has laid out the edited file itself. It returns
// that text if it parses to exactly the edited tree, and otherwise splices as usual.
func (f *File) BytesAs(text string) ([]byte, error) {
	if f.utf8BOM {
		text = byteOrderMark + text
	}
	if f.parsesTo([]byte(text)) {
		return []byte(text), nil
	}
	data, _, err := f.Bytes()
	return data, err
}

// Rewrite replaces the resource by what change makes of it, both as the text of a file of its
// own. Nodes of the resource that were read before are stale afterwards.
func (r *Resource) Rewrite(change func(text []byte) ([]byte, error)) error {
	f := r.File
	before, err := r.Text()
	if err != nil {
		return err
	}
	text, err := change(before)
	if err != nil || bytes.Equal(text, before) {
		return err
	}
	parsed, err := Parse(f.Name, text)
	if err != nil {
		return err
	}
	if r.ownsFile() {
		parsed.utf8BOM = f.utf8BOM
		*f, r.Root = *parsed, parsed.Roots[0]
		f.rewritten = true
		f.secrets = onceSecrets(f)
		return nil
	}
	if f.Set(r.Root, Copy(parsed.Roots[0])); f.verbatim == nil {
		f.verbatim = map[*Node]string{}
	}
	f.verbatim[r.Root] = strings.ReplaceAll(strings.TrimRight(string(parsed.text), "\r\n"), "\r\n", "\n")
	return nil
}

func (r *Resource) ownsFile() bool { return r.File.Roots[0] == r.Root }

// Text returns the resource as the text of a file of its own, with its comments.
func (r *Resource) Text() ([]byte, error) {
	f, n := r.File, r.Root
	if r.ownsFile() {
		data, _, err := f.Bytes()
		return data, err
	}
	start, end := f.extent(n)
	indent := f.source().column(start)
	var text []byte
	for line := range strings.Lines(string(f.text[start:end]) + "\n") {
		text = append(text, line[min(indent, len(line)-len(strings.TrimLeft(line, " "))):]...)
	}
	// An item may lean on its neighbours' anchors, or have been edited.
	if alone, err := Parse("", text); err != nil || len(alone.Roots) != 1 || !Equal(alone.Roots[0], n) {
		return Encode(Copy(n)), nil
	}
	return text, nil
}

// extent returns the span of a list item, with the comments below it that are indented as far.
func (f *File) extent(n *Node) (start, end int) {
	s, n := f.source(), f.old(n)
	if start, end = f.start(n), f.end(n); !isBlockCollection(n) {
		return start, end
	}
	end = s.lineEnd(end)
	for line := s.nextLine(end); line < len(s.text); line = s.nextLine(line) {
		first := s.skipBlanks(line)
		if s.at(first) == '#' && first-line >= s.column(start) {
			end = s.lineEnd(first)
		} else if s.breakAt(first) == 0 {
			break
		}
	}
	return start, end
}

// spliceVerbatim writes the text that [Resource.Rewrite] left for an item.
func (s *splicer) spliceVerbatim(parsed *Node, text string) {
	start, end := s.extent(parsed)
	lines := strings.Split(text, "\n")
	for i, line := range lines[1:] {
		if line != "" {
			lines[i+1] = strings.Repeat(" ", s.column(start)) + line
		}
	}
	s.confirmLater()
	s.patch(start, end, strings.Join(lines, "\n"))
}
