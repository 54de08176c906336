package tree

import (
	"bytes"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// isTemplate reports whether a file among a Helm chart's templates means nothing until Helm has
// filled it in. Any other is a manifest to kpt, which knows nothing of charts.
func isTemplate(from FS, name string) bool {
	data, _, err := ReadBytes(from, name)
	if err != nil || !bytes.Contains(data, []byte("{{")) {
		return false
	}
	file, err := document.Parse(name, data)
	if err != nil || slices.ContainsFunc(file.Roots, HasAction) {
		return true
	}
	return slices.ContainsFunc(file.Resources(), func(r *document.Resource) bool {
		return strings.Contains(r.APIVersion()+r.Kind()+r.Namespace()+r.Name(), "{{")
	})
}

// HasAction finds an unquoted `{{ ... }}`, which YAML reads as a map whose key is a map.
func HasAction(n *document.Node) bool {
	isMap := document.TypeOf(n) == document.Map
	for i, child := range n.Content {
		if isMap && i%2 == 0 && document.TypeOf(child) == document.Map || HasAction(child) {
			return true
		}
	}
	return false
}
