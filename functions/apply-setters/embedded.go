package applysetters

import (
	"cmp"
	"math"
	"slices"
	"strings"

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

func (s *scan) visitEmbedded(value *document.Node) {
	e := &embedded{resource: s.resource, file: s.file, node: value}
	inner := &scan{finder: s.finder, resource: s.resource, outer: cmp.Or(s.outer, value), claimed: map[int]bool{}}
	file, err := document.Parse("", []byte(value.Value))
	isScript := strings.HasPrefix(value.Value, "#!")
	if err == nil && !isScript && slices.ContainsFunc(file.Roots, document.IsCollection) && !slices.ContainsFunc(file.Roots, isMisread) {
		inner.file, inner.lines = file, marker.Lines(file)
		for _, root := range file.Roots {
			inner.visit(nil, root, nil, math.MaxInt)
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

// isMisread reports whether a map is only a misreading of lines such as `TITLE="note: a"` or `echo step: a && b`.
func isMisread(root *document.Node) bool {
	for key, value := range document.Fields(root) {
		isCommand := strings.Contains(key.Value, " ") && value.Style == 0 && strings.ContainsAny(value.Value, shellSyntax)
		if key.Style == 0 && (strings.Contains(key.Value, "=") || isCommand) {
			return true
		}
	}
	return false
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
