package index

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A Set answers whether a reference's target is among some objects. The zero value is empty.
type Set struct {
	// kindsAt holds the kinds of the objects with each namespace and name, and, under an empty name, in each namespace.
	kindsAt map[place][]kinds.GroupKind
}

type place struct{ namespace, name string }

// Add records an object.
func (x *Set) Add(id ID) {
	if x.kindsAt == nil {
		x.kindsAt = map[place][]kinds.GroupKind{}
	}
	for _, at := range [...]place{{id.Namespace, id.Name}, {id.Namespace, ""}} {
		if !slices.Contains(x.kindsAt[at], id.GroupKind) {
			x.kindsAt[at] = append(x.kindsAt[at], id.GroupKind)
		}
	}
}

// Has reports whether some object is what target names.
func (x *Set) Has(target ID) bool {
	return slices.ContainsFunc(x.kindsAt[place{target.Namespace, target.Name}], target.Fits)
}

// Fits reports whether a kind is the one that a reference's target names.
func (id ID) Fits(kind kinds.GroupKind) bool {
	matches := func(pattern, text string) bool {
		end, partial := strings.CutPrefix(pattern, "*")
		return pattern == text || partial && strings.HasSuffix(text, end)
	}
	return matches(id.Kind, kind.Kind) && matches(id.Group, kind.Group)
}
