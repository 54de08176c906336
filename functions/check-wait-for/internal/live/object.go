// Package live tells what an object will be like in a cluster: the fields that it can have,
// and what it needs before it can become ready.
package live

import (
	"fmt"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// An Object is a resource with what is known of its live form.
type Object struct {
	*document.Resource
	// Schema is nil for an unknown kind.
	Schema  *kinds.Schema
	Builtin bool
	// Conditions is set if the table covers the kind.
	Conditions *kinds.Conditions
}

// Of returns the live form of r.
func Of(catalog *kinds.Catalog, r *document.Resource) Object {
	o := Object{Resource: r, Schema: catalog.Schema(r.APIVersion(), r.Kind()), Builtin: kinds.Builtin(kinds.Of(r))}
	if conditions, ok := kinds.ConditionsOf(kinds.Of(r)); ok {
		conditions.Open = conditions.Open || document.Text(r.Root, "spec", "type") == "LoadBalancer"
		o.Conditions = &conditions
	}
	return o
}

// A Cursor is a place in the live object. Its path has a dot before each field, and [] for each member.
type Cursor struct {
	Path   string
	Schema *kinds.Schema
}

// ConditionsPath is the path of an object's conditions.
const ConditionsPath = ".status.conditions"

// A Miss tells why a field is never there.
type Miss struct {
	Reason, Hint string
	// Right, if set, is the text to put in place of Wrong in the path.
	Wrong, Right string
	// Unproved is set if the field may just be newer than the tables.
	Unproved bool
	// NoConditions is set if the field is the conditions of a kind that never has any.
	NoConditions bool
}

// Top returns the place of the whole object.
func (o Object) Top() Cursor { return Cursor{Schema: o.Schema} }

// Enter moves to a field. Where the schema is open, it goes on knowing nothing.
func (o Object) Enter(at Cursor, name string) (Cursor, *Miss) {
	next := Cursor{at.Path + "." + name, at.Schema.Field(name)}
	switch kind := at.Schema.Type(); {
	case next.Path == ".metadata":
		next.Schema = kinds.Metadata()
	case next.Path == ConditionsPath && o.Conditions != nil && len(o.Conditions.Types) == 0 && !o.Conditions.Open:
		return next, &Miss{Reason: "no controller writes conditions on a " + o.Kind(), NoConditions: true}
	case kind == kinds.Array:
		return next, &Miss{Reason: fmt.Sprintf("%s is a list, which has no field %q", at.Path, name), Wrong: "." + name, Right: "[0]." + name}
	case kind != kinds.Object && kind != kinds.Any:
		return next, &Miss{Reason: fmt.Sprintf("%s is %s, which has no fields", at.Path, Article(kind))}
	case next.Schema == nil && !at.Schema.Open():
		return next, o.absent(at, name)
	}
	return next, nil
}

// absent explains a field that a closed schema lacks.
func (o Object) absent(at Cursor, name string) *Miss {
	m := &Miss{
		Reason: fmt.Sprintf("a %s has no field %s.%s", o.Kind(), at.Path, name),
		Hint:   "the fields there are " + finding.Quoted(at.Schema.Fields(), "and"),
		Wrong:  name, Right: finding.Nearest(name, at.Schema.Fields()),
	}
	// Kubernetes gives every kind the same metadata, whatever a CRD says.
	builtin := o.Builtin || strings.HasPrefix(at.Path, ".metadata")
	if !builtin {
		m.Reason = fmt.Sprintf("the CRD does not declare %s.%s, so the API server prunes it", at.Path, name)
	}
	if m.Right == "" && at.Path == "" && o.Schema.Field("status").Field(name) != nil {
		m.Right = "status." + name
	}
	m.Unproved = builtin && m.Right == "" && at.Path != "" && name != "conditions" && name != "phase"
	return m
}

// Article names a type for a message, as in "an object".
func Article(kind kinds.Type) string {
	if name := kind.String(); strings.ContainsAny(name[:1], "aeiou") {
		return "an " + name
	}
	return "a " + kind.String()
}

// MayBeString reports whether a field of the type can hold a string.
func MayBeString(kind kinds.Type) bool {
	return kind == kinds.String || kind == kinds.Any || kind == kinds.IntOrString
}
