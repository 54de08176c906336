package kinds

import "strings"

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
