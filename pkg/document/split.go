package document

import (
	"strings"
)

// Split cuts the text into its documents, one for each of Roots, without their markers. The
// header is what stands above the first and apart from it, such as a licence.
func (f *File) Split() (header string, documents []string) {
	s := f.source()
	starts := make([]int, len(f.Roots)+1)
	starts[len(f.Roots)] = len(f.text)
	for i, root := range f.Roots {
		line := min(root.Line, len(s.lines))
		if isBlank(root) {
			line = s.lineOf(max(f.start(root)-1, 0)) // the parser places an empty document at what follows it
		}
		// Go up to the marker or, in the first document, to a blank line.
		for line > 1 && !s.hasToken(s.offset(line, 1), "---") && (i > 0 || strings.TrimSpace(f.Line(line-1)) != "") {
			line--
		}
		starts[i] = s.offset(line, 1)
	}
	for i := range f.Roots {
		text := string(f.text[starts[i]:max(starts[i], starts[i+1])])
		if s.hasToken(starts[i], "---") {
			text = strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(text[len("---"):], " \t"), "\r"), "\n")
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += s.newline(0)
		}
		documents = append(documents, text)
	}
	return string(f.text[:starts[0]]), documents
}

// Join is the reverse of [File.Split], in the file's line breaks and with its byte order mark.
func (f *File) Join(header string, documents []string) []byte {
	text := strings.ReplaceAll(header+strings.Join(documents, "---\n"), "\r\n", "\n")
	if f.utf8BOM {
		text = byteOrderMark + text
	}
	return []byte(strings.ReplaceAll(text, "\n", f.source().newline(0)))
}
