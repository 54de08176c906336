package kustomize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize/provenance"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// Difference describes the first thing that the output of after has otherwise than that of
// before. It is "" if kustomize would print the same for both.
func Difference(before, after *Build) string {
	if len(before.Objects) != len(after.Objects) {
		return fmt.Sprintf("there would be %d objects in place of %d", len(after.Objects), len(before.Objects))
	}
	for i, old := range before.Objects {
		sides := [2]*document.Resource{old, after.Objects[i]}
		if was, now := firstDifference(old.Root, sides[1].Root); was != now {
			return describe(sides, was, now, slices.Concat(before.Secrets, after.Secrets))
		}
	}
	return ""
}

func describe(sides [2]*document.Resource, old, updated *document.Node, secrets []string) string {
	secret := func(n *document.Node) bool {
		return sides[0].Kind() == "Secret" || sides[1].Kind() == "Secret" || slices.ContainsFunc(secrets, func(value string) bool { return strings.Contains(n.Value, value) })
	}
	show := func(n *document.Node) string {
		if kind := document.TypeOf(n); kind == document.List || kind == document.Map || secret(n) || len(n.Value) > 80 {
			return "another value"
		} else if kind == document.String {
			return fmt.Sprintf("%q", n.Value)
		}
		return n.Value
	}
	object := fmt.Sprintf("%s %q", sides[0].Kind(), sides[0].Name())
	switch {
	case old == nil:
		return fmt.Sprintf("%s would gain %s", object, sides[1].FieldPath(updated))
	case updated == nil:
		return fmt.Sprintf("%s would lose %s", object, sides[0].FieldPath(old))
	case show(old) == "another value":
		return fmt.Sprintf("%s of %s would change", sides[0].FieldPath(old), object)
	}
	return fmt.Sprintf("%s of %s would be %s in place of %s", sides[0].FieldPath(old), object, show(updated), show(old))
}

// firstDifference returns the innermost nodes that differ, of which one may be nil. Both are nil if none does.
func firstDifference(a, b *document.Node) (*document.Node, *document.Node) {
	a, b = document.Resolve(a), document.Resolve(b)
	switch {
	case a == b:
		return nil, nil
	case a == nil || b == nil || a.Kind != b.Kind:
		return a, b
	case document.TypeOf(a) == document.Map:
		return firstDifferentField(a, b)
	case document.TypeOf(a) != document.List && !provenance.SameScalar(a, b):
		return a, b
	}
	for i := range max(len(a.Content), len(b.Content)) {
		if x, y := firstDifference(at(a.Content, i), at(b.Content, i)); x != y {
			return x, y
		}
	}
	return nil, nil
}

func firstDifferentField(a, b *document.Node) (*document.Node, *document.Node) {
	added := map[string]*document.Node{}
	for key, value := range document.Fields(b) {
		added[key.Value] = value
	}
	for key, value := range document.Fields(a) {
		if x, y := firstDifference(value, added[key.Value]); x != y {
			return x, y
		}
		delete(added, key.Value)
	}
	for key, value := range document.Fields(b) {
		if added[key.Value] != nil {
			return nil, value
		}
	}
	return nil, nil
}

func at(nodes []*document.Node, i int) *document.Node {
	if i < len(nodes) {
		return nodes[i]
	}
	return nil
}
