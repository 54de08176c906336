package check

import (
	"regexp"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// conceal drops what may be a Secret's value though its own file cannot tell: the lines of
// inline patches and of patch files that write to data.
func (c *checker) conceal(findings []finding.Finding) {
	writesData := regexp.MustCompile(`stringData|/data\b|\bdata"?:`)
	hidden := map[string][][2]int{}
	var visit func(file *tree.File, n *document.Node)
	visit = func(file *tree.File, n *document.Node) {
		if writesData.MatchString(n.Value) {
			hidden[file.Path] = append(hidden[file.Path], [2]int{n.Line, file.Doc.LastLine(n)})
		}
		for _, child := range n.Content {
			visit(file, child)
		}
	}
	patches := map[string]bool{}
	for _, k := range c.graph.All {
		if k.Resource != nil {
			visit(k.File, k.Resource.Root)
		}
		for _, link := range k.Links {
			if link.Base == nil && !kustomization.Remote(link.Path) && (link.Role == kustomization.Patch || link.Role == kustomization.Config) {
				file := c.graph.Read(link.File)
				patches[file.Path] = writesData.Match(file.Data)
			}
		}
	}
	for i, f := range findings {
		if patches[f.File] || slices.ContainsFunc(hidden[f.File], func(lines [2]int) bool { return lines[0] <= f.Line && f.Line <= lines[1] }) {
			findings[i].Excerpt = ""
		}
	}
}
