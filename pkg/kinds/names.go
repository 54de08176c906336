package kinds

import (
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// ValidNamespace reports whether name is a DNS label, as the API server demands of a namespace.
func ValidNamespace(name string) bool {
	return name != "" && len(name) <= 63 && name == SuggestNamespace(name)
}

// SuggestNamespace returns the valid name that is closest to name, or "".
func SuggestNamespace(name string) string {
	name = strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
	return strings.Trim(name[:min(len(name), 63)], "-")
}

// NamespaceHint says what to write in place of an invalid namespace.
func NamespaceHint(name string) string {
	hint := "use at most 63 lower-case letters, digits and inner hyphens"
	if valid := SuggestNamespace(name); valid != "" {
		hint += `, as in "` + valid + `"`
	}
	return hint
}

// SystemNamespaces returns the namespaces that every cluster has.
func SystemNamespaces() []string {
	return []string{"default", "kube-node-lease", "kube-public", "kube-system"}
}

// Placeholder reports whether a name holds a variable that some tool should have expanded.
// No valid name of a kind or namespace has these characters.
func Placeholder(name string) bool {
	return strings.ContainsAny(name, "${}<>%") || strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// PlaceholderNode is [Placeholder] for a value. YAML reads {{ .Name }} as a map whose key is a map.
func PlaceholderNode(n *document.Node) bool {
	for key := range document.Fields(n) {
		return document.TypeOf(key) == document.Map
	}
	return Placeholder(document.Text(n))
}
