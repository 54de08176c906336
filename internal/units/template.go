package units

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// directive matches the syntax of Go's templates, Jinja, ERB, envsubst and ytt.
var directive = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[^#\n]*(?:\{\{|\{%|<%|\$\{)|^\s*#@`) })

// HasDirective reports whether a text asks a template engine to fill something in.
func HasDirective(text string) bool { return directive().MatchString(text) }

// IsTemplate reports whether some tool must fill the file in first. A directive inside a string
// does not make it one, as Prometheus rules and scripts have those.
func IsTemplate(file *tree.File) bool {
	if file.Doc == nil {
		return directive().Match(file.Data)
	}
	for n := range document.Nodes(document.NewList(file.Doc.Roots...)) {
		if strings.HasPrefix(n.HeadComment, "#@") || strings.HasPrefix(n.LineComment, "#@") {
			return true
		}
	}
	return slices.ContainsFunc(file.Doc.Roots, tree.HasAction)
}

// PassOverTemplate tells that a file is not checked.
func (s *Survey) PassOverTemplate(name string) {
	gap := function.Unchecked("template", name, "the file is a template, so it is not checked").WithHint("pipe what it renders to into krmpipe check -")
	s.Findings = append(s.Findings, gap.At(finding.Position{File: name, Line: 1, Column: 1}))
}
