package document

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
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

// Parse reads UTF-8, or UTF-16 with a byte order mark. Its error is a [finding.Finding].
func Parse(name string, data []byte) (*File, error) {
	if err := CheckSize(name, int64(len(data))); err != nil {
		return nil, err
	}
	text, err := UTF8(data)
	if err != nil {
		return nil, Invalid.New("the file is not text: %v", err).At(finding.Position{File: name, Line: 1, Column: 1})
	}
	f := &File{Name: name, text: text, utf8BOM: bytes.HasPrefix(data, []byte(byteOrderMark))}
	f.source = sync.OnceValue(func() *source { return newSource(text) })
	f.secrets = onceSecrets(f)
	if f.parsePieces() {
		return f, nil
	}
	if f.Roots, err = decode(text); err != nil {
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

func (f *File) syntaxError(err error) finding.Finding {
	s := f.source()
	if bad := firstNonText(f.text); bad >= 0 {
		return Invalid.New("the file is not UTF-8 text: it holds the byte 0x%02X", f.text[bad]).
			WithHint("save it as UTF-8").
			At(finding.Position{File: f.Name, Line: s.lineOf(bad), Column: s.column(bad) + 1})
	}
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	line, problem := f.faultyLine(min(max(line, 1), len(s.lines)), err), parts[2]
	start := s.offset(line, 1)
	fault := Invalid.New("the file is not valid YAML: %s", problem).WithHint("check the indentation, quotes and brackets here and just above")
	switch text := f.text[start:s.lineEnd(start)]; {
	case strings.Contains(problem, "exceeded max depth"):
		fault = tooDeep()
	case bytes.ContainsRune(f.text[start:s.skipBlanks(start)], '\t'):
		fault.Hint = "indent with spaces, not tabs"
	case bytes.HasPrefix(text, []byte("<<<<<<<")), bytes.HasPrefix(text, []byte("=======")):
		fault.Hint = "resolve the merge conflict"
	case bytes.Contains(text, []byte("{{")):
		fault.Hint = "render this template first, or leave the file out"
	}
	fault.Position = finding.Position{File: f.Name, Line: line, Column: s.skipBlanks(start) - start + 1}
	if !f.mentionsSecrets() {
		fault.Excerpt = f.Excerpt(line)
	} else if strings.HasPrefix(problem, "unknown anchor") {
		fault.Message = "the file is not valid YAML: a value starts with *, and names no anchor" // the name may be a password
	}
	return fault
}

// faultyLine finds the line at which the text stops being YAML. The parser's own line is
// where the enclosing block starts, which may be far above.
func (f *File) faultyLine(reported int, err error) int {
	const worthSearching = 512 << 10
	if len(f.text) > worthSearching {
		return reported
	}
	s := f.source()
	return reported + sort.Search(len(s.lines)-reported, func(i int) bool {
		_, again := decode(f.text[:s.offset(reported+i+1, 1)])
		return again != nil && again.Error() == err.Error()
	})
}

// firstNonText returns the offset of the first byte that YAML forbids in any place, or -1.
func firstNonText(text []byte) int {
	for i := 0; i < len(text); {
		r, width := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && width == 1 || r < ' ' && r != '\t' && r != '\n' && r != '\r' {
			return i
		}
		i += width
	}
	return -1
}
