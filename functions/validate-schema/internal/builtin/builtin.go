// Package builtin judges objects of the kinds that Kubernetes itself serves.
package builtin

import (
	"slices"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Check judges an object of a built-in kind, its metadata included.
func Check(o *rules.Object) {
	o.Schema = (*kinds.Catalog)(nil).Schema(o.APIVersion(), o.Kind())
	walk(o, o.Root, o.Schema)
	switch kinds.Of(o.Resource) {
	case kinds.GroupKind{Kind: "Service"}:
		service(o)
	case kinds.GroupKind{Kind: "ConfigMap"}:
		for _, value := range document.Fields(document.Get(o.Root, "data")) {
			if t := document.TypeOf(value); t != document.String && t != document.Null {
				o.WrongType(value, kinds.String)
			}
		}
	}
}

// CheckMetadata judges the metadata of a custom resource: its fields, name, labels and annotations.
func CheckMetadata(o *rules.Object) {
	walk(o, document.Get(o.Root, "metadata"), kinds.Metadata())
}

func walk(o *rules.Object, n *document.Node, s *kinds.Schema) {
	for key, value := range document.Fields(n) {
		if key.Value == "openAPIV3Schema" {
			continue
		}
		if !s.Open() && !slices.Contains(s.Fields(), key.Value) {
			o.Unknown(key)
		}
		walk(o, value, s.Field(key.Value))
	}
	for _, item := range document.Items(n) {
		walk(o, item, s.Elem())
	}
}
