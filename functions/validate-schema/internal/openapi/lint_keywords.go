package openapi

import (
	"slices"
	"sync"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// keywords describes a schema itself.
var keywords = sync.OnceValue(func() *kinds.Schema {
	crd := (*kinds.Catalog)(nil).Schema("apiextensions.k8s.io/v1", "CustomResourceDefinition")
	return crd.Field("spec").Field("versions").Elem().Field("schema").Field("openAPIV3Schema")
})

// lintKeywords judges the words of a schema, and the types of their values. The server decodes
// what is below items and additionalProperties loosely, so there strict is not set.
func lintKeywords(o *rules.Object, n *document.Node, strict bool) {
	if !hasType(o, n, kinds.Object) {
		return
	}
	for key, value := range document.Fields(n) {
		if !knows(o, key, keywords(), strict) && strict {
			return // if `properties` is left out, all that follows is unknown too
		}
		if shape := keywords().Field(key.Value); shape == nil || !hasType(o, value, shape.Type()) {
			continue
		}
		switch key.Value {
		case "properties":
			for _, field := range document.Fields(value) {
				lintKeywords(o, field, strict)
			}
		case "items":
			lintKeywords(o, value, false)
		case "additionalProperties":
			if document.TypeOf(value) != document.Boolean {
				lintKeywords(o, value, false)
			}
		case "not":
			lintKeywords(o, value, strict)
		case "allOf", "anyOf", "oneOf":
			for _, branch := range document.Items(value) {
				lintKeywords(o, branch, strict)
			}
		default:
			lintSetting(o, key.Value, value, strict)
		}
	}
}

// lintSetting judges a keyword that holds no further schemas.
func lintSetting(o *rules.Object, keyword string, value *document.Node, strict bool) {
	among := func(allowed ...string) {
		if text := document.Text(value); (text != "" || keyword != "type") && !slices.Contains(allowed, text) {
			o.NotAmong(value, allowed)
		}
	}
	switch keyword {
	case "type":
		among("array", "boolean", "integer", "number", "object", "string")
	case listType:
		among("atomic", "map", "set")
	case mapType:
		among("atomic", "granular")
	case "$ref", "id", "additionalItems", "definitions", "dependencies", "patternProperties":
		o.BadSchema(value, "a CRD cannot use this keyword")
	case "uniqueItems":
		if document.IsTrue(value) {
			o.BadSchema(value, "write %s: set in its place", listType)
		}
	case "x-kubernetes-preserve-unknown-fields":
		if !document.IsTrue(value) {
			o.BadSchema(value, "it must be true, or be left out")
		}
	case "required", listKeys:
		for _, name := range document.Items(value) {
			hasType(o, name, kinds.String)
		}
	case "x-kubernetes-validations":
		shape := keywords().Field(keyword).Elem()
		for _, rule := range document.Items(value) {
			hasType(o, rule, kinds.Object)
			for key, field := range document.Fields(rule) {
				if knows(o, key, shape, strict) && hasType(o, field, shape.Field(key.Value).Type()) && key.Value == "reason" {
					value = field
					among(shape.Field("reason").Enum()...)
				}
			}
		}
	}
}

// knows reports a key that shape lacks, and returns whether it has it.
func knows(o *rules.Object, key *document.Node, shape *kinds.Schema, strict bool) bool {
	if shape.Field(key.Value) != nil {
		return true
	}
	f := rules.FieldUnknown.New("%s has the unknown keyword %s in its schema, which the API server rejects or drops", o, o.Field(key)).
		WithHint("if it is a field, move it under properties; otherwise remove it")
	if near := finding.Nearest(key.Value, shape.Fields()); near != "" {
		f = f.WithHint("did you mean %q?", near).WithGuess(o.RenameEdit(key, near))
	}
	if !strict {
		f.Severity = finding.Warning
	}
	o.Report(key, f)
	return false
}

// hasType reports a value of another type, and returns whether it is of that one and not null.
func hasType(o *rules.Object, n *document.Node, want kinds.Type) bool {
	got := document.TypeOf(n)
	if got == document.Null {
		return false
	}
	fits := want == kinds.Any || want == typeOf(got) || want == kinds.Number && got == document.Integer ||
		want == kinds.Integer && integer(n) != nil
	if !fits {
		o.WrongType(n, want)
	}
	return fits
}

func typeOf(t document.Type) kinds.Type {
	return [...]kinds.Type{
		document.String: kinds.String, document.Boolean: kinds.Boolean, document.Integer: kinds.Integer,
		document.Float: kinds.Number, document.List: kinds.Array, document.Map: kinds.Object,
	}[t]
}
