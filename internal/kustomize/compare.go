package kustomize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// Difference describes the first thing that the output of after has otherwise than that of
// before. It is "" if kustomize would print the same bytes for both.
func Difference(before, after resmap.ResMap) string {
	olds, news := before.Resources(), after.Resources()
	if len(olds) != len(news) {
		return fmt.Sprintf("there would be %d objects in place of %d", len(news), len(olds))
	}
	for i, old := range olds {
		if identical(old.YNode(), news[i].YNode()) {
			continue
		}
		// Printing is slow, but alone decides what a tag or a style comes to.
		oldText, oldErr := old.AsYAML()
		newText, newErr := news[i].AsYAML()
		if err := cmp.Or(oldErr, newErr); err != nil {
			return fmt.Sprintf("%s %q cannot be printed", old.GetKind(), old.GetName())
		}
		if string(oldText) != string(newText) {
			return describe(oldText, newText, secretsOf(slices.Concat(olds, news)))
		}
	}
	return ""
}

func identical(a, b *document.Node) bool {
	return a.Kind == b.Kind && a.Tag == b.Tag && a.Style == b.Style && a.Value == b.Value && a.Alias == nil &&
		slices.EqualFunc(a.Content, b.Content, identical)
}

// secretsOf returns the values that Secrets hold, which replacements and vars can copy into any object.
func secretsOf(objects []*resource.Resource) (values []string) {
	for _, object := range objects {
		if object.GetKind() != "Secret" {
			continue
		}
		for _, field := range []string{"data", "stringData"} {
			for _, value := range document.Fields(document.Get(object.YNode(), field)) {
				// A generator folds long base64 over several lines.
				values = append(values, strings.Fields(value.Value)...)
			}
		}
	}
	return values
}

func describe(oldText, newText []byte, secrets []string) string {
	var sides [2]*document.Resource
	for i, text := range [][]byte{oldText, newText} {
		file, err := document.Parse("", text)
		if err != nil {
			return "an object would change"
		}
		sides[i] = &document.Resource{File: file, Root: file.Roots[0]}
	}
	old, updated := firstDifference(sides[0].Root, sides[1].Root)
	// A replacement may copy only a part of a value, or into a part of one.
	secret := func(n *document.Node) bool {
		return sides[0].Kind() == "Secret" || sides[1].Kind() == "Secret" || slices.ContainsFunc(secrets, func(value string) bool {
			return strings.Contains(n.Value, value) || strings.Contains(value, n.Value)
		})
	}
	show := func(n *document.Node) string {
		if kind := document.TypeOf(n); kind == document.List || kind == document.Map || secret(n) || len(n.Value) > 80 {
			return "another value"
		} else if kind == document.String {
			return fmt.Sprintf("%q", n.Value)
		}
		return n.Value
	}
	switch {
	case old == nil:
		return fmt.Sprintf("%s would gain %s", sides[0], sides[1].FieldPath(updated))
	case updated == nil:
		return fmt.Sprintf("%s would lose %s", sides[0], sides[0].FieldPath(old))
	case show(old) == "another value":
		return fmt.Sprintf("%s of %s would change", sides[0].FieldPath(old), sides[0])
	}
	return fmt.Sprintf("%s of %s would be %s in place of %s", sides[0].FieldPath(old), sides[0], show(updated), show(old))
}

// firstDifference returns the innermost nodes that differ, of which one may be nil.
func firstDifference(a, b *document.Node) (*document.Node, *document.Node) {
	kind := document.TypeOf(a)
	if a == nil || b == nil || kind != document.TypeOf(b) {
		return a, b
	}
	for _, side := range []*document.Node{a, b} {
		for key := range document.Fields(side) {
			if x, y := document.Get(a, key.Value), document.Get(b, key.Value); x == nil || y == nil || !document.Equal(x, y) {
				return firstDifference(x, y)
			}
		}
	}
	for i := 0; kind == document.List && i < max(len(a.Content), len(b.Content)); i++ {
		if x, y := at(a.Content, i), at(b.Content, i); x == nil || y == nil || !document.Equal(x, y) {
			return firstDifference(x, y)
		}
	}
	return a, b
}

func at(nodes []*document.Node, i int) *document.Node {
	if i < len(nodes) {
		return nodes[i]
	}
	return nil
}
