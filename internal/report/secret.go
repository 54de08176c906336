package report

import (
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// secretLines marks the lines of a diff, from 1, that may show a secret. Those end only at \n,
// while the document's lines also end at the other breaks that YAML knows.
func secretLines(file *document.File) map[int]bool {
	secret := map[int]bool{}
	diffLine, yamlLine := 1, 1
	for _, r := range strings.ReplaceAll(string(file.Source()), "\r\n", "\n") + "\n" {
		if !strings.ContainsRune("\n\r\u0085\u2028\u2029", r) {
			continue
		}
		if file.HoldsSecret(yamlLine) {
			secret[diffLine] = true
		}
		if yamlLine++; r == '\n' {
			diffLine++
		}
	}
	return secret
}
