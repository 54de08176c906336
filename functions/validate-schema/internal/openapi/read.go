package openapi

import (
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Read returns the schema of one version of a CRD. It passes over what is malformed, which is for [Lint] to report.
func Read(n *document.Node) *Schema { return reader{}.read(n) }

// A reader turns nodes into the server's structs. Going through JSON takes over ten times as long.
type reader struct {
	// json is set for a JSON schema, which may have a $ref and allows unknown fields unless it says otherwise.
	json *jsonFile
}

var typesByName = map[string]kinds.Type{
	"string": kinds.String, "integer": kinds.Integer, "number": kinds.Number,
	"boolean": kinds.Boolean, "object": kinds.Object, "array": kinds.Array,
}

func (r reader) read(n *document.Node) *Schema {
	if target := r.json.follow(n); target != nil {
		return target
	}
	s := &Schema{node: document.Resolve(n), size: 1}
	understood := true
	for key, value := range document.Fields(n) {
		value = document.Resolve(value)
		known := document.TypeOf(value) == document.Null || r.readShape(s, key.Value, value) ||
			readExtension(s, key.Value, value) || r.readLimit(&s.structural.ValueValidation, key.Value, value)
		understood = understood && (known || isAnnotation(key.Value))
	}
	if r.json != nil {
		s.openUnlessClosed()
	} else if !understood && s.fields == nil && s.values == nil && s.structural.Type == "object" && !s.structural.XEmbeddedResource {
		// The word may be a misspelt `properties`, and that one fault must not fail every object.
		s.structural.XPreserveUnknownFields = true
	}
	s.finish()
	return s
}

// isAnnotation reports a keyword that limits nothing.
func isAnnotation(keyword string) bool {
	return slices.Contains([]string{"description", "title", "example", "examples", "externalDocs", "$schema", "$comment"}, keyword) ||
		strings.HasPrefix(keyword, "x-")
}

// readShape reads the keywords that say what a value is made of, and reports whether this is one.
func (r reader) readShape(s *Schema, keyword string, value *document.Node) bool {
	st := &s.structural
	switch keyword {
	case "type":
		s.readTypes(value)
	case "nullable":
		st.Nullable = document.IsTrue(value)
	case "default":
		st.Default.Object = document.Data(value)
	case "properties":
		count := len(value.Content) / 2
		if count == 0 {
			break // the server does not tell this from no properties
		}
		s.fields, st.Properties = make(map[string]*Schema, count), make(map[string]structuralschema.Structural, count)
		for name, field := range document.Fields(value) {
			child := r.readChild(s, field)
			s.fields[name.Value], st.Properties[name.Value] = child, child.structural
		}
	case "items":
		if document.TypeOf(value) == document.Map {
			s.items = r.readChild(s, value)
			st.Items = &s.items.structural
		}
	case "additionalProperties":
		if document.TypeOf(value) == document.Map {
			s.values = r.readChild(s, value)
			st.AdditionalProperties = &structuralschema.StructuralOrBool{Bool: true, Structural: &s.values.structural}
		} else if document.IsTrue(value) && r.json == nil {
			st.AdditionalProperties = &structuralschema.StructuralOrBool{Bool: true}
		}
	default:
		return false
	}
	return true
}

func (r reader) readChild(parent *Schema, n *document.Node) *Schema {
	child := r.read(n)
	parent.size = min(parent.size+child.size, maxSizeWithRules+1)
	return child
}

// readTypes reads one type, or the list of them that a JSON schema may have.
func (s *Schema) readTypes(n *document.Node) {
	names := document.Items(n)
	if names == nil {
		names = []*document.Node{n}
	}
	for _, name := range names {
		if document.Text(name) == "null" || document.TypeOf(name) == document.Null {
			s.structural.Nullable = true
		} else if t, known := typesByName[document.Text(name)]; known {
			s.types = append(s.types, t)
		}
	}
	if len(s.types) == 1 {
		s.structural.Type = s.types[0].String()
	}
}

// readExtension reads the keywords that Kubernetes adds to OpenAPI, and reports whether this is one.
func readExtension(s *Schema, keyword string, value *document.Node) bool {
	switch st := &s.structural; keyword {
	case "x-kubernetes-preserve-unknown-fields":
		st.XPreserveUnknownFields = document.IsTrue(value)
	case "x-kubernetes-embedded-resource":
		st.XEmbeddedResource = document.IsTrue(value)
	case "x-kubernetes-int-or-string":
		st.XIntOrString = document.IsTrue(value)
	case "x-kubernetes-list-type":
		st.XListType = new(document.Text(value))
	case "x-kubernetes-list-map-keys":
		st.XListMapKeys = texts(value)
	case "x-kubernetes-map-type":
		st.XMapType = new(document.Text(value))
	case "x-kubernetes-validations":
		for _, rule := range document.Items(value) {
			s.rules = append(s.rules, readRule(rule))
		}
	default:
		return false
	}
	return true
}

func readRule(n *document.Node) apiextensionsv1.ValidationRule {
	rule := apiextensionsv1.ValidationRule{
		Rule:              document.Text(n, "rule"),
		Message:           document.Text(n, "message"),
		MessageExpression: document.Text(n, "messageExpression"),
		FieldPath:         document.Text(n, "fieldPath"),
	}
	if optional := document.Get(n, "optionalOldSelf"); document.TypeOf(optional) == document.Boolean {
		rule.OptionalOldSelf = new(document.IsTrue(optional))
	}
	return rule
}

// finish works out what follows from all of a schema's keywords together.
func (s *Schema) finish() {
	if s.structural.XIntOrString {
		s.types = []kinds.Type{kinds.IntOrString}
	}
	if s.size > maxSizeWithRules {
		s.rules = nil
	}
	if s.rules != nil {
		s.fingerprint = sync.OnceValue(func() Fingerprint { return FingerprintOf(s.node) })
	}
	if v := s.structural.ValueValidation; v != nil && (v.AllOf != nil || v.AnyOf != nil || v.OneOf != nil || v.Not != nil) {
		s.alternatives = sync.OnceValue(func() *validate.SchemaValidator { return alternativesValidator(v) })
	}
}

func texts(list *document.Node) []string {
	var all []string
	for _, item := range document.Items(list) {
		all = append(all, document.Text(item))
	}
	return all
}
