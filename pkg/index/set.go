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
	// first holds the first object of each kind, by name.
	first map[string][]ID
}

type place struct{ namespace, name string }

// Add records an object.
func (x *Set) Add(id ID) {
	if x.kindsAt == nil {
		x.kindsAt, x.first = map[place][]kinds.GroupKind{}, map[string][]ID{}
	}
	for _, at := range [...]place{{id.Namespace, id.Name}, {id.Namespace, ""}} {
		if !slices.Contains(x.kindsAt[at], id.GroupKind) {
			x.kindsAt[at] = append(x.kindsAt[at], id.GroupKind)
		}
	}
	if !slices.ContainsFunc(x.first[id.Name], func(other ID) bool { return other.GroupKind == id.GroupKind }) {
		x.first[id.Name] = append(x.first[id.Name], id)
	}
}

// Has reports whether some object is what target names.
func (x *Set) Has(target ID) bool {
	return slices.ContainsFunc(x.kindsAt[place{target.Namespace, target.Name}], target.fits)
}

// Anywhere returns an object of the target's kind and name, in whichever namespace.
func (x *Set) Anywhere(target ID) (ID, bool) {
	for _, id := range x.first[target.Name] {
		if target.fits(id.GroupKind) {
			return id, true
		}
	}
	return ID{}, false
}

func (id ID) fits(kind kinds.GroupKind) bool {
	matches := func(pattern, text string) bool {
		end, partial := strings.CutPrefix(pattern, "*")
		return pattern == text || partial && strings.HasSuffix(text, end)
	}
	return matches(id.Kind, kind.Kind) && matches(id.Group, kind.Group)
}
