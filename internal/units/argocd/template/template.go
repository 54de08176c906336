// Package template fills in the templates of an ApplicationSet as far as that can be done with no
// cluster. Its values are YAML nodes, and nil is a missing one.
//
// It walks the tree of text/template/parse itself, since text/template cannot go on past a value
// that is not known, and cannot be stopped in a long loop.
package template

import (
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// Unknown stands in a string for text that only a cluster knows, or that cannot be worked out
// here. As a key, it says that a map may have any further key. It is a character for private use.
const Unknown = "\uE000"

// The limits on one template.
const (
	maxText  = 256 << 10
	maxSteps = 20_000
)

// Known reports whether nothing in a value is [Unknown].
func Known(n *document.Node) bool {
	if n == nil {
		return true
	}
	for each := range document.Nodes(document.Resolve(n)) {
		if strings.Contains(each.Value, Unknown) {
			return false
		}
	}
	return true
}

func unknown() *document.Node { return document.NewString(Unknown) }

// field returns the value of a map's key.
func field(m *document.Node, key string) *document.Node {
	if value := document.Get(m, key); value != nil {
		return value
	}
	if document.Text(m) == Unknown || document.Get(m, Unknown) != nil || strings.Contains(key, Unknown) {
		return unknown()
	}
	return nil
}

// Lookup returns a parameter of a flat map. All that lies below an unknown one is unknown.
func Lookup(parameters *document.Node, name string) *document.Node {
	value := field(parameters, name)
	if first, _, _ := strings.Cut(name, "."); value == nil && document.Text(parameters, first) == Unknown {
		return unknown()
	}
	return value
}

// Substitute fills in the style {{name}} from a flat map, and returns the values that it read too.
// Like Argo CD, it leaves a name that is no parameter as it is.
func Substitute(text string, parameters *document.Node) (filled string, read []*document.Node) {
	var out strings.Builder
	for out.Len() <= maxText {
		before, rest, _ := strings.Cut(text, "{{")
		name, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return out.String() + text, read
		}
		out.WriteString(before)
		if value := Lookup(parameters, strings.TrimSpace(name)); value != nil {
			out.WriteString(document.Text(value))
			read = append(read, value)
		} else {
			out.WriteString("{{" + name + "}}")
		}
		text = after
	}
	return Unknown, nil
}
