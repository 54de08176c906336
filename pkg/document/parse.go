package document

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// The rules that reading a file can break.
var (
	Invalid      = finding.Rule{ID: "yaml-invalid", Severity: finding.Error, Summary: "A file is not YAML."}
	OverLimit    = finding.Rule{ID: "limit-exceeded", Severity: finding.Error, Summary: "A file is too large, too deep, or expands too far."}
	DuplicateKey = finding.Rule{ID: "duplicate-key", Severity: finding.Warning, Summary: "A map has the same key twice."}
)

// A File is parsed text and the edits made to it. Reads may run in parallel; edits may not.
type File struct {
	// Name is the file's name in findings.
	Name string
	// Roots holds the top node of each document, empty ones included.
	Roots []*Node

	text    []byte
	utf8BOM bool
	// isJSON is set if the text is JSON, and so must stay.
	isJSON  bool
	source  func() *source
	secrets func() []lineRange
	// repeats reports that some map has a key twice.
	repeats bool
	// was holds what each edited node was when it was parsed.
	was map[*Node]*Node
	// rewritten is set once text is no longer what was read, and verbatim holds the new text of list items.
	rewritten bool
	verbatim  map[*Node]string
}

// Parse reads YAML or JSON in UTF-8, or in UTF-16 with a byte order mark.
// Its error is a [finding.Finding].
func Parse(name string, data []byte) (*File, error) {
	if err := CheckSize(name, int64(len(data))); err != nil {
		return nil, err
	}
	text, err := UTF8(data)
	if err != nil {
		return nil, Invalid.New("the file is not text: %v", err).At(finding.Position{File: name, Line: 1, Column: 1})
	}
	f := &File{Name: name, text: text, isJSON: isJSON(text), utf8BOM: bytes.HasPrefix(data, []byte(byteOrderMark))}
	f.source = sync.OnceValue(func() *source { return newSource(text, f.isJSON) })
	f.secrets = onceSecrets(f)
	switch {
	case f.isJSON:
		f.Roots = []*Node{decodeJSON(text)}
	case f.parsePieces():
		return f, nil
	default:
		f.Roots, err = decode(text)
	}
	if err != nil {
		return nil, f.syntaxError(err)
	}
	var s survey
	if n, fault := s.run(f.Roots, len(text)); n != nil {
		return nil, fault.At(finding.Position{File: name, Line: n.Line, Column: n.Column})
	}
	f.repeats = s.repeats
	return f, nil
}

const byteOrderMark = "\ufeff"

// UTF8 decodes text by its byte order mark, and leaves text without one as it is.
func UTF8(data []byte) ([]byte, error) {
	if len(data) > 0 && data[0] < utf8.RuneSelf {
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// Source returns the text as it was parsed, in UTF-8. The caller must not change it.
func (f *File) Source() []byte { return f.text }

// Line returns a line of the source, from 1, without its line break.
func (f *File) Line(line int) string {
	s := f.source()
	return strings.TrimRight(string(f.text[s.offset(line, 1):s.offset(line+1, 1)]), "\r\n")
}

// Excerpt returns a line for a finding to show, or "" if it may hold a secret or was never meant to be read, as in minified JSON.
func (f *File) Excerpt(line int) string {
	const longest = 2000
	if s := f.source(); s.offset(line+1, 1)-s.offset(line, 1) > longest || f.HoldsSecret(line) {
		return ""
	}
	return f.Line(line)
}

func decode(text []byte) ([]*Node, error) {
	var roots []*Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, doc.Content...)
	}
}
