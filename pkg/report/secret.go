package report

import (
	"regexp"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// secretLines marks the lines of a diff, from 1, that may show a secret. Those end only at \n,
// while the document's lines also end at the other breaks that YAML knows.
func secretLines(file *document.File) map[int]bool {
	secret, embedded := map[int]bool{}, map[int]bool{}
	for _, root := range file.Roots {
		markEmbedded(file, root, false, embedded)
	}
	diffLine, yamlLine := 1, 1
	for _, r := range strings.ReplaceAll(string(file.Source()), "\r\n", "\n") + "\n" {
		if !strings.ContainsRune("\n\r\u0085\u2028\u2029", r) {
			continue
		}
		if file.HoldsSecret(yamlLine) || embedded[yamlLine] {
			secret[diffLine] = true
		}
		if yamlLine++; r == '\n' {
			diffLine++
		}
	}
	return secret
}

var secretKind = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bkind["']?\s*:\s*["']?Secret\b`) })

// markEmbedded marks the lines of each string at or below n that is itself a Secret's manifest,
// or a patch whose target is a Secret. patchesSecret says that n is such a patch.
func markEmbedded(file *document.File, n *document.Node, patchesSecret bool, lines map[int]bool) {
	if patchesSecret || secretKind().MatchString(n.Value) {
		for line := n.Line; line <= file.LastLine(n); line++ {
			lines[line] = true
		}
		return
	}
	targetsSecret := strings.Contains(document.Text(document.GetFold(n, "target"), "kind"), "Secret")
	for i, child := range n.Content {
		markEmbedded(file, child, targetsSecret && i%2 == 1 && strings.EqualFold(n.Content[i-1].Value, "patch"), lines)
	}
}
