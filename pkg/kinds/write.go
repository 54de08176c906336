package kinds

import "github.com/krmpipe/krmpipe/pkg/document"

// At returns the schema of the field at a path from the top of an object.
func (s *Schema) At(path document.Path) *Schema {
	for i, segment := range path {
		switch {
		case segment.InList:
			s = s.Elem()
		case i == 0 && segment.Key == "metadata":
			s = Metadata()
		default:
			s = s.Field(segment.Key)
		}
	}
	return s
}

// ToWrite returns the YAML type that text must get in a field of type t, which now holds present or nil.
func (t Type) ToWrite(text string, present *document.Node) document.Type {
	switch t {
	case Integer:
		return document.Integer
	case Number:
		return document.Float
	case Boolean:
		return document.Boolean
	case Array:
		return document.List
	case Object:
		return document.Map
	case IntOrString:
		if document.IsDecimal(text) {
			return document.Integer
		}
	case Quantity:
		// Either type is right, so a number keeps the quotes that the field has, or lacks.
		if document.IsDecimal(text) && (present == nil || present.Style == 0) {
			return document.Integer
		}
	}
	return document.String
}

// Scalar returns text as a new value for the field n of r. It is a number or a boolean only if it
// is spelt as one and the field takes one. Where the kind does not tell, asString decides.
func (c *Catalog) Scalar(r *document.Resource, n *document.Node, text string, asString bool) *document.Node {
	plain := document.NewPlain(text)
	if document.TypeOf(plain) == document.String || text == "" {
		return document.NewString(text)
	}
	path, _ := document.ParsePath(r.FieldPath(n))
	if declared := c.Schema(r.APIVersion(), r.Kind()).At(path).Type(); declared != Any {
		asString = declared.ToWrite(text, n) == document.String
	}
	if asString {
		return document.NewString(text)
	}
	return plain
}
