package document

import (
	"bytes"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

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
	case bytes.ContainsRune(text, '\u00a0'):
		fault.Hint = "this line has a no-break space; type a plain one"
	case bytes.Contains(text, []byte("{{")):
		fault.Hint = "render this template first, or leave the file out"
	}
	fault.Position = finding.Position{File: f.Name, Line: line, Column: s.skipBlanks(start) - start + 1}
	if !f.mayHoldSecrets() {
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
