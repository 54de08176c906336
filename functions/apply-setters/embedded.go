package applysetters

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kpt/marker"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// embedded is a file inside a string, such as a ConfigMap holds, that has markers of its own.
type embedded struct {
	resource *document.Resource
	file     *document.File
	node     *document.Node
	// text returns the string with its fields as they are now.
	text func() (string, error)
}

// assignment matches the code of a line such as `host = "db"` or `export PORT=80`.
var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([^#=:]+[=:][ \t]*)(?:"([^"]*)"|'([^']*)'|([^"'#]*?))[;,]?[ \t]+$`)
})

func (s *scan) visitEmbedded(value *document.Node) {
	e := &embedded{resource: s.resource, file: s.file, node: value}
	inner := &scan{finder: s.finder, resource: s.resource, outer: cmp.Or(s.outer, value), claimed: map[int]bool{}}
	file, err := document.Parse("", []byte(value.Value))
	if err == nil && slices.ContainsFunc(file.Roots, isCollection) && !slices.ContainsFunc(file.Roots, isAssignment) {
		inner.file, inner.lines = file, marker.Lines(file)
		for _, root := range file.Roots {
			inner.visit(nil, root, nil)
		}
		inner.reportStrays()
		e.text = func() (string, error) {
			data, _, err := file.Bytes()
			return string(data), err
		}
	} else {
		e.text = inner.visitAssignments(value.Value)
	}
	// Text inside this one is already listed, and so is stored first.
	s.embedded = append(s.embedded, e)
}

// isAssignment reports whether a map is only a misreading of lines such as `TITLE="note: a"`.
func isAssignment(root *document.Node) bool {
	for key := range document.Fields(root) {
		if key.Style == 0 && strings.Contains(key.Value, "=") {
			return true
		}
	}
	return false
}

// visitAssignments collects the marked `key=value` lines of text that is not YAML.
func (s *scan) visitAssignments(text string) func() (string, error) {
	var pieces []*document.Node
	for line := range strings.Lines(text) {
		code, pattern, found := marker.Cut(line)
		at := assignment().FindStringSubmatchIndex(code)
		if !found || at == nil {
			if found && strings.HasSuffix(code, " ") && !strings.Contains(code, "#") && strings.Contains(text, "\n") {
				s.pass.Report(s.resource, s.outer, ruleMarker.New("a marker in the text of %s follows no `key: value` or `key=value`, so it sets nothing", s.resource).
					WithHint("put the marker after the block's `|`, and give the whole text as the value"))
			}
			pieces = append(pieces, document.NewString(line))
			continue
		}
		from, to := max(at[4], at[6], at[8]), max(at[5], at[7], at[9])
		// The format is unknown, so nothing can be escaped: refuse what might need it.
		unsafe := "\n\r\"'\\`$"
		if at[8] >= 0 {
			unsafe += " \t#;&|<>()"
		}
		vet := func(n *document.Node) bool { return !isCollection(n) && !strings.ContainsAny(n.Value, unsafe) }
		value := document.NewString(line[from:to])
		s.add(&field{file: &document.File{}, node: value, place: s.outer, vet: vet}, pattern)
		pieces = append(pieces, document.NewString(line[:from]), value, document.NewString(line[to:]))
	}
	return func() (string, error) {
		var out strings.Builder
		for _, piece := range pieces {
			out.WriteString(piece.Value)
		}
		return out.String(), nil
	}
}

// store writes the edited text back into its string.
func (e *embedded) store(pass *function.Pass) {
	text, err := e.text()
	if err != nil {
		pass.Report(e.resource, nil, ruleType.New("the values cannot be written into the YAML embedded in %s", e.resource))
	} else if text != e.node.Value {
		e.file.Set(e.node, document.NewString(text))
	}
}
