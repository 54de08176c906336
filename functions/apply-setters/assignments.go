package applysetters

import (
	"regexp"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kpt/marker"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// The format of embedded text is unknown, so nothing in it can be escaped.
const (
	// needsEscape holds what may have a meaning of its own even between quotes.
	needsEscape = "\n\r\"'\\`$"
	// shellSyntax holds what ends a bare value, and starts something else.
	shellSyntax = " \t#;&|<>()"
)

// An assignment is the value in a line such as `host = "db"` or `export PORT=80`.
type assignment struct {
	// from and to are the value's offsets in the line, without its quotes.
	from, to int
	quoted   bool
	// unclear is set if more than the value may stand there, such as a command.
	unclear bool
}

var (
	assignmentLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([^#=:]+)([=:][ \t]*)(?:"([^"]*)"|'([^']*)'|([^"'#]*?))[;,]?[ \t]+$`)
	})
	furtherAssignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`,[\w.-]+=`) })
)

// parseAssignment reads the code that stands before a marker.
func parseAssignment(code string) (assignment, bool) {
	at := assignmentLine().FindStringSubmatchIndex(code)
	if at == nil {
		return assignment{}, false
	}
	a := assignment{from: max(at[6], at[8], at[10]), to: max(at[7], at[9], at[11]), quoted: at[10] < 0}
	key, separator, value := strings.TrimSpace(code[at[2]:at[3]]), code[at[4]:at[5]], code[a.from:a.to]
	switch {
	case strings.Count(key, `"`)%2 == 1, strings.Count(key, "'")%2 == 1:
		a.unclear = true // the separator is inside a quoted word
	case a.quoted:
	case separator == ":" && (strings.ContainsAny(key, " \t") || strings.HasPrefix(value, "//")):
		a.unclear = true // the colon is that of a URL or an image
	default:
		a.unclear = strings.ContainsAny(value, shellSyntax+"\\`") || furtherAssignment().MatchString(value)
	}
	return a, true
}

// admits reports whether a value can stand in the line as it is.
func (a *assignment) admits(value *document.Node) bool {
	return !document.IsCollection(value) && !strings.ContainsAny(value.Value, needsEscape) && (a.quoted || !strings.ContainsAny(value.Value, shellSyntax))
}

// visitAssignments collects the marked `key=value` lines of text that is not YAML.
func (s *scan) visitAssignments(text string) func() (string, error) {
	var pieces []*document.Node
	for line := range strings.Lines(text) {
		code, pattern, marked := marker.Cut(line)
		a, ok := parseAssignment(code)
		if !marked || !ok {
			if marked && strings.HasSuffix(code, " ") && !strings.Contains(code, "#") && strings.Contains(text, "\n") {
				s.pass.Report(s.resource, s.outer, ruleMarker.New("a marker in the text of %s follows no `key: value` or `key=value`, so it sets nothing", s.resource).
					WithHint("put the marker after the block's `|`, and give the whole text as the value"))
			}
			pieces = append(pieces, document.NewString(line))
			continue
		}
		value := document.NewString(line[a.from:a.to])
		s.add(&field{file: &document.File{}, node: value, place: s.outer, line: &a}, pattern)
		pieces = append(pieces, document.NewString(line[:a.from]), value, document.NewString(line[a.to:]))
	}
	return func() (string, error) {
		var out strings.Builder
		for _, piece := range pieces {
			out.WriteString(piece.Value)
		}
		return out.String(), nil
	}
}
