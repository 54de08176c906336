package index

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Each field of a built-in kind that holds the name of a namespace is found as a reference.
func TestEveryBuiltInNamespaceFieldIsKnown(t *testing.T) {
	table, err := os.ReadFile("../kinds/tables/builtin.txt")
	if err != nil {
		t.Fatal(err)
	}
	tried := 0
	for line := range strings.Lines(string(table)) {
		words := strings.Fields(line)
		if words[0] == "#" {
			continue
		}
		for _, version := range words[3:] {
			apiVersion := strings.TrimPrefix(words[0]+"/"+version, "core/")
			namespaceFields((*kinds.Catalog)(nil).Schema(apiVersion, words[1]), nil, func(path []string) {
				tried++
				marked := document.NewString("shop")
				root := objectWith(path, marked)
				root.Content = append(root.Content, document.NewStrings("apiVersion", apiVersion).Content...)
				document.Add(root, "kind", document.NewString(words[1]))
				found := Find(&document.Resource{File: &document.File{}, Root: root})
				if !slices.ContainsFunc(found, func(ref Reference) bool { return ref.Node == marked }) {
					t.Errorf("%s %s: %s is no reference", apiVersion, words[1], strings.Join(path, "."))
				}
			})
		}
	}
	if tried < 100 {
		t.Errorf("only %d fields were tried", tried)
	}
}

// namespaceFields calls visit with the path of each field that names a namespace. A list is "[]".
func namespaceFields(schema *kinds.Schema, path []string, visit func([]string)) {
	switch dotted := strings.Join(path, "."); {
	case dotted == "metadata", dotted == "status":
	case strings.HasSuffix(dotted, "volumeNamespace"): // a scope within StorageOS
	case dotted == "spec.metadata": // a ResourceClaimTemplate may have only labels and annotations there
	case strings.HasSuffix(dotted, "openAPIV3Schema"), len(path) > 16: // some types hold themselves
	case schema.Type() == kinds.Array:
		namespaceFields(schema.Elem(), append(path, "[]"), visit)
	case schema.Type() == kinds.String:
		if name := strings.ToLower(dotted); strings.HasSuffix(name, "namespace") || strings.HasSuffix(name, "namespaces.[]") {
			visit(path)
		}
	default:
		for _, name := range schema.Fields() {
			namespaceFields(schema.Field(name), append(path, name), visit)
		}
	}
}

// objectWith returns a tree with n at the path, and beside it what makes a reference whole.
func objectWith(path []string, n *document.Node) *document.Node {
	switch {
	case len(path) == 0:
		return n
	case path[0] == "[]":
		return document.NewList(objectWith(path[1:], n))
	case len(path) == 1:
		m := document.NewStrings("kind", "ServiceAccount", "secretName", "a", "endpoints", "a")
		document.Add(m, path[0], n)
		return m
	}
	return document.NewMap(document.NewString(path[0]), objectWith(path[1:], n))
}
