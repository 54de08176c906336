package kinds

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// definedBy returns the kind that a resource defines, if it is a CRD that names one.
func definedBy(r *document.Resource) (gk GroupKind, ok bool) {
	if r.Kind() != "CustomResourceDefinition" || r.Group() != "apiextensions.k8s.io" {
		return GroupKind{}, false
	}
	spec := document.Get(r.Root, "spec")
	gk = GroupKind{document.Text(spec, "group"), document.Text(spec, "names", "kind")}
	return gk, gk.Group != "" && gk.Kind != ""
}

// isLegacy reports whether a CRD is a v1beta1 one, whose defaults differ.
func isLegacy(crd *document.Resource) bool {
	return crd.APIVersion() == "apiextensions.k8s.io/v1beta1"
}

func crdScope(crd *document.Resource) Scope {
	scope := document.Get(crd.Root, "spec", "scope")
	if scope == nil && isLegacy(crd) {
		return Namespaced
	}
	return parseScope(document.Text(scope))
}

// crdSchema returns the schema of one version, or nil if the CRD lacks the version or its schema.
func crdSchema(crd *document.Resource, version string) *Schema {
	spec := document.Get(crd.Root, "spec")
	root := SchemaNode(crd, version)
	if document.TypeOf(root) != document.Map {
		return nil
	}
	// A v1beta1 CRD prunes only on request.
	prunes := !isLegacy(crd) || isFalse(document.Get(spec, "preserveUnknownFields"))
	reader := schemaReader{keepsUnknown: !prunes || document.IsTrue(document.Get(spec, "preserveUnknownFields"))}
	return reader.object(root)
}

// ObjectSchema returns the schema of a whole object from an openAPIV3Schema, or from a JSON schema like one.
func ObjectSchema(root *document.Node) *Schema { return schemaReader{}.object(root) }

// SchemaNode returns the openAPIV3Schema of one version of a CRD as it is written, or nil.
func SchemaNode(crd *document.Resource, version string) *document.Node {
	return versionSchema(document.Get(crd.Root, "spec"), version, isLegacy(crd))
}

func versionSchema(spec *document.Node, version string, legacy bool) *document.Node {
	listed := legacy && version != "" && document.Text(spec, "version") == version
	for _, entry := range document.Items(spec, "versions") {
		if version == "" || document.Text(entry, "name") != version {
			continue
		}
		if own := document.Get(entry, "schema", "openAPIV3Schema"); own != nil {
			return own
		}
		listed = true
	}
	if listed && legacy {
		return document.Get(spec, "validation", "openAPIV3Schema")
	}
	return nil
}

// A schemaReader turns the OpenAPI schemas of one CRD into [Schema] values, a level at a time.
type schemaReader struct {
	// keepsUnknown is set when the CRD turns pruning off at every level.
	keepsUnknown bool
}

func (r schemaReader) object(root *document.Node) *Schema {
	return &Schema{typ: Object, load: sync.OnceValue(func() *members { return withObjectFields(r.members(root)) })}
}

// schema never returns nil, so that a field with a malformed schema still counts as declared.
func (r schemaReader) schema(n *document.Node) *Schema {
	if document.TypeOf(n) != document.Map {
		return &Schema{}
	}
	s := &Schema{typ: declaredType(n), enum: declaredEnum(n)}
	if s.typ == Object || s.typ == Array || s.typ == Any {
		s.load = sync.OnceValue(func() *members { return r.members(n) })
	}
	return s
}

func (r schemaReader) members(n *document.Node) *members {
	preserves := document.IsTrue(document.Get(n, "x-kubernetes-preserve-unknown-fields"))
	typ := declaredType(n)
	if typ == Array {
		return &members{elem: r.elem(document.Get(n, "items"), preserves)}
	}
	// A schema with no type is no ground for saying that a field is dropped.
	m := &members{fields: map[string]*Schema{}, open: preserves || r.keepsUnknown || typ == Any}
	for key, value := range document.Fields(document.Get(n, "properties")) {
		m.fields[key.Value] = r.schema(value)
	}
	if extra := document.Get(n, "additionalProperties"); document.TypeOf(extra) == document.Map {
		m.values, m.open = r.schema(extra), true
	} else if document.IsTrue(extra) {
		m.open = true
	}
	if typ == Any {
		m.elem = r.elem(document.Get(n, "items"), preserves)
	}
	if document.IsTrue(document.Get(n, "x-kubernetes-embedded-resource")) {
		return withObjectFields(m)
	}
	return m
}

// elem reads `items`. An array that preserves unknown fields does so for its members.
func (r schemaReader) elem(items *document.Node, preserves bool) *Schema {
	if document.TypeOf(items) != document.Map {
		return nil
	}
	s := r.schema(items)
	if load := s.load; preserves && load != nil {
		s.load = sync.OnceValue(func() *members {
			m := *load()
			m.open = s.typ != Array
			return &m
		})
	}
	return s
}

// withObjectFields adds the fields that the API server keeps whatever a schema says of them.
func withObjectFields(m *members) *members {
	if m.fields == nil {
		m.fields = map[string]*Schema{}
	}
	m.fields["apiVersion"] = &Schema{typ: String}
	m.fields["kind"] = &Schema{typ: String}
	m.fields["metadata"] = Metadata()
	return m
}

// quantitySuffixes is the telling part of the pattern that controller-gen writes for a quantity.
const quantitySuffixes = "[KMGTPE]i"

func declaredType(n *document.Node) Type {
	if document.IsTrue(document.Get(n, "x-kubernetes-int-or-string")) {
		if strings.Contains(document.Text(n, "pattern"), quantitySuffixes) {
			return Quantity
		}
		return IntOrString
	}
	if t, _ := parseType(document.Text(n, "type")); t != IntOrString && t != Quantity {
		return t
	}
	return Any
}

// declaredEnum returns the scalar values of `enum` as they are spelt, without null. It returns
// nil if one is a list or a map, since the others would then not be the whole set.
func declaredEnum(n *document.Node) []string {
	var values []string
	for _, item := range document.Items(n, "enum") {
		switch document.TypeOf(item) {
		case document.Map, document.List:
			return nil
		case document.Null:
		default:
			values = append(values, document.Text(item))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func isFalse(n *document.Node) bool {
	value, ok := document.ParseBool(document.Text(n))
	return ok && !value
}

// ScopesIn returns the scope of each kind on which the CRDs that define it agree.
func ScopesIn(crds []*document.Resource) map[GroupKind]Scope {
	scopes := map[GroupKind]Scope{}
	for _, crd := range crds {
		gk, ok := definedBy(crd)
		if scope := crdScope(crd); ok && scope != Unknown {
			if other, seen := scopes[gk]; seen && other != scope {
				scope = Unknown
			}
			scopes[gk] = scope
		}
	}
	maps.DeleteFunc(scopes, func(_ GroupKind, scope Scope) bool { return scope == Unknown })
	return scopes
}
