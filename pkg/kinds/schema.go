package kinds

import (
	"maps"
	"slices"
	"sync"
)

// Type is the type of a field's value on the wire. Times, durations and bytes are strings.
type Type uint8

// The types. The zero value is Any: the type is unknown, or the field takes every type.
const (
	Any Type = iota
	String
	Integer
	Number
	Boolean
	IntOrString
	Quantity
	Object
	Array
)

var typeNames = [...]string{"any", "string", "integer", "number", "boolean", "int-or-string", "quantity", "object", "array"}

// String returns the type's name in lower case, as OpenAPI spells it where it has one.
func (t Type) String() string {
	if int(t) >= len(typeNames) {
		t = Any
	}
	return typeNames[t]
}

// parseType is the inverse of [Type.String].
func parseType(name string) (t Type, ok bool) {
	i := slices.Index(typeNames[:], name)
	return Type(max(i, 0)), i >= 0
}

// A Format narrows the type of a built-in field.
type Format string

// The formats. Bytes are written in base64, and times as in RFC 3339.
const (
	Int32     Format = "int32"
	Bytes     Format = "bytes"
	Time      Format = "time"
	MicroTime Format = "micro-time"
	Duration  Format = "duration"
)

// A Schema describes one value in an object. It never changes. A nil Schema means that nothing
// is known, and every method accepts one, so calls can be chained.
type Schema struct {
	typ       Type
	format    Format
	name      string
	enum      []string
	omitsZero bool
	// load decodes the next level down, once. It is nil where there is none.
	load func() *members
}

// members describes what an object or an array holds.
type members struct {
	fields map[string]*Schema
	// values describes the fields that are not declared, as in a map.
	values *Schema
	elem   *Schema
	open   bool
	// names holds those of the fields, once they are asked for.
	names   []string
	sorting sync.Once
}

// noMembers is shared by every schema that has no level below it.
var noMembers members

func (s *Schema) members() *members {
	if s == nil || s.load == nil {
		return &noMembers
	}
	return s.load()
}

// Type returns the type of the value.
func (s *Schema) Type() Type {
	if s == nil {
		return Any
	}
	return s.typ
}

// Format returns the format of a built-in field, or "".
func (s *Schema) Format() Format {
	if s == nil {
		return ""
	}
	return s.format
}

// Name returns the name of a built-in object's type, as in "apps/v1.DeploymentSpec", or "".
func (s *Schema) Name() string {
	if s == nil {
		return ""
	}
	return s.name
}

// Field returns the schema of a declared field, or else that of a map's values, or else nil.
// [Schema.Open] tells whether a field with a nil schema is kept.
func (s *Schema) Field(name string) *Schema {
	m := s.members()
	if field, ok := m.fields[name]; ok {
		return field
	}
	return m.values
}

// Elem returns the schema of an array's members, or nil.
func (s *Schema) Elem() *Schema { return s.members().elem }

// Fields returns the names of the declared fields, sorted, in a new slice.
func (s *Schema) Fields() []string {
	m := s.members()
	m.sorting.Do(func() { m.names = slices.Sorted(maps.Keys(m.fields)) })
	return slices.Clone(m.names)
}

// Declares reports whether a field is among the [Schema.Fields].
func (s *Schema) Declares(name string) bool {
	_, ok := s.members().fields[name]
	return ok
}

// Open reports whether the API server keeps fields that are not declared, as it does in a map,
// under x-kubernetes-preserve-unknown-fields and in a value of type Any. It is true for nil.
func (s *Schema) Open() bool {
	return s == nil || s.members().open || s.typ == Any && s.load == nil
}

// Enum returns the values that the field is limited to, sorted, or nil if no limit is known.
// The caller must not change the slice.
func (s *Schema) Enum() []string {
	if s == nil {
		return nil
	}
	return s.enum
}

// OmitsZero reports whether the API server leaves the field out when it is 0, false or empty, so
// that no client ever sees that value. It is false for custom fields, where a CRD cannot tell.
func (s *Schema) OmitsZero() bool { return s != nil && s.omitsZero }
