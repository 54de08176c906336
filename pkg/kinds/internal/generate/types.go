package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

const metaPackage = "k8s.io/apimachinery/pkg/apis/meta/v1"

// wireTypes gives the JSON form of Go's own types, and of the structs that marshal themselves.
var wireTypes = map[string]string{
	"string":  "string",
	"bool":    "boolean",
	"int":     "integer",
	"int32":   "int32",
	"int64":   "integer",
	"float64": "number",

	metaPackage + ".Time":      "time",
	metaPackage + ".MicroTime": "micro-time",
	metaPackage + ".Duration":  "duration",
	metaPackage + ".FieldsV1":  "any",

	"k8s.io/apimachinery/pkg/api/resource.Quantity":   "quantity",
	"k8s.io/apimachinery/pkg/util/intstr.IntOrString": "int-or-string",
	"k8s.io/apimachinery/pkg/runtime.RawExtension":    "any",
}

// unions are the types of apiextensions that marshal as one of several JSON types.
var unions = []string{"JSON", "JSONSchemaPropsOrArray", "JSONSchemaPropsOrBool", "JSONSchemaPropsOrStringArray"}

// A typeTable collects the definition of every struct and enum that a kind leads to.
type typeTable struct {
	loader      *loader
	definitions map[string]string
}

// A wireType is a Go type as JSON shows it.
type wireType struct {
	expr string
	// omittable is set where omitempty drops a zero value: not behind a pointer, and not in a struct.
	omittable bool
}

// typeOf describes an expression that stands in the declaration `in`.
func (t *typeTable) typeOf(in *typeDecl, expr ast.Expr) (wireType, error) {
	switch expr := expr.(type) {
	case *ast.StarExpr:
		inner, err := t.typeOf(in, expr.X)
		return wireType{expr: inner.expr}, err
	case *ast.ArrayType:
		if types.ExprString(expr.Elt) == "byte" {
			return wireType{"bytes", true}, nil
		}
		inner, err := t.typeOf(in, expr.Elt)
		return wireType{"[]" + inner.expr, true}, err
	case *ast.MapType:
		inner, err := t.typeOf(in, expr.Value)
		return wireType{"{}" + inner.expr, true}, err
	}
	if wire, ok := wireTypes[types.ExprString(expr)]; ok {
		return wireType{wire, true}, nil
	}
	decl, err := t.resolve(in, expr)
	if err != nil {
		return wireType{}, err
	}
	return t.named(decl)
}

// resolve finds the declaration of a type name.
func (t *typeTable) resolve(in *typeDecl, expr ast.Expr) (*typeDecl, error) {
	pkg, name := in.pkg, types.ExprString(expr)
	if qualifier, bare, ok := strings.Cut(name, "."); ok {
		var err error
		if pkg, err = t.loader.load(in.imports[qualifier]); err != nil {
			return nil, err
		}
		name = bare
	}
	if decl, ok := pkg.types[name]; ok {
		return decl, nil
	}
	return nil, fmt.Errorf("%s.%s uses the unknown type %s", in.pkg.path, in.name, name)
}

// named describes a declared type, and defines it in the table if it is a struct or an enum.
func (t *typeTable) named(decl *typeDecl) (wireType, error) {
	if wire, ok := wireTypes[decl.pkg.path+"."+decl.name]; ok {
		return wireType{expr: wire}, nil
	}
	if decl.pkg.group == "apiextensions.k8s.io" && slices.Contains(unions, decl.name) {
		return wireType{expr: "any"}, nil
	}
	name := decl.pkg.apiVersion() + "." + decl.name
	if !decl.alias && slices.ContainsFunc(decl.markers, marksEnum) {
		return wireType{name, true}, t.defineEnum(name, decl)
	}
	if _, ok := decl.expr.(*ast.StructType); ok {
		return wireType{expr: name}, t.defineStruct(name, decl)
	}
	return t.typeOf(decl, decl.expr)
}

// marksEnum also accepts the wrapped form, as in `+k8s:beta(since: "1.37")=+k8s:enum`.
func marksEnum(marker string) bool {
	return marker == "+enum" || strings.HasSuffix(marker, "+k8s:enum")
}

func (t *typeTable) defineEnum(name string, decl *typeDecl) error {
	var values []string
	for constantName, c := range decl.pkg.constants {
		if c.typ != decl.name {
			continue
		}
		value, err := t.loader.evaluate(decl.pkg, constantName)
		if err != nil {
			return err
		}
		values = append(values, value)
	}
	slices.Sort(values)
	values = slices.Compact(values)
	if len(values) == 0 || strings.ContainsAny(strings.Join(values, ""), "|\n") {
		return fmt.Errorf("the table cannot hold the values %q of enum %s", values, name)
	}
	t.definitions[name] = "enum " + strings.Join(values, "|")
	return nil
}

func (t *typeTable) defineStruct(name string, decl *typeDecl) error {
	if _, started := t.definitions[name]; started {
		return nil
	}
	t.definitions[name] = "" // a type may contain itself
	fields, err := t.fields(decl)
	slices.Sort(fields)
	// Leave out the struct's own apiVersion wherever a name starts with it.
	own := decl.pkg.apiVersion() + "."
	shorten := strings.NewReplacer(":"+own, ":", "]"+own, "]", "}"+own, "}")
	t.definitions[name] = shorten.Replace(strings.Join(append([]string{"object"}, fields...), " "))
	return err
}

// fields returns "name:type" for each JSON field of a struct, with embedded structs flattened.
func (t *typeTable) fields(decl *typeDecl) ([]string, error) {
	body, ok := decl.expr.(*ast.StructType)
	if !ok {
		// An embedded type may be an alias for a struct.
		target, err := t.resolve(decl, decl.expr)
		if err != nil {
			return nil, err
		}
		return t.fields(target)
	}
	var words []string
	for _, field := range body.Fields.List {
		more, err := t.field(decl, field)
		if err != nil {
			return nil, err
		}
		words = append(words, more...)
	}
	return words, nil
}

func (t *typeTable) field(in *typeDecl, field *ast.Field) ([]string, error) {
	tag, _ := stringValue(field.Tag)
	options := strings.Split(reflect.StructTag(tag).Get("json"), ",")
	name, options := options[0], options[1:]
	switch {
	case name == "-":
		return nil, nil
	case name == "" && len(field.Names) > 0:
		return nil, fmt.Errorf("%s.%s.%s has no JSON name", in.pkg.path, in.name, field.Names[0])
	case name == "":
		embedded, err := t.resolve(in, field.Type)
		if err != nil {
			return nil, err
		}
		return t.fields(embedded)
	}
	wire, err := t.typeOf(in, field.Type)
	_, pointer := field.Type.(*ast.StarExpr)
	if wire.omittable && slices.Contains(options, "omitempty") || !pointer && slices.Contains(options, "omitzero") {
		name += "?"
	}
	return []string{name + ":" + wire.expr}, err
}
