package openapi

import (
	"maps"
	"slices"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/strfmt"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A value is a part of an object as the server holds it, after pruning and defaults.
type value struct {
	data any
	// node is where it is written. For a default it is the nearest node above.
	node      *document.Node
	defaulted bool
	// old is the same part of the object that the cluster has, or nil.
	old any
}

// A walk is the judging of one object by one schema.
type walk struct {
	*rules.Object
	// later holds the values with CEL rules, which the server runs only on an object of the right shape.
	later []ruled
	// pruned is set once an unknown field is dropped.
	pruned bool
	// inDefault is set for the default that a schema gives, in which the server takes repeated entries.
	inDefault bool
}

// CheckObject reports what the server would reject in an object, but for the faults that any
// object's metadata may have. The status is dropped first if a subresource owns it.
func (s *Schema) CheckObject(o *rules.Object, dropStatus bool) {
	w, before := &walk{Object: o}, len(o.Pass.Findings)
	root := value{data: document.Data(o.Root), node: o.Root}
	w.prune(root, s, true)
	s.complete(root.data, o, dropStatus)
	if old := o.Pass.Target.Earlier.Of(o.Resource); old != nil && old.APIVersion() == o.APIVersion() {
		root.old = document.Data(old.Root)
		pruning.Prune(root.old, &s.structural, true)
		s.complete(root.old, o, dropStatus)
	}
	w.check(root, s)
	if len(o.Pass.Findings) == before {
		w.checkRules()
	}
}

// complete makes the pruned data of an object what the server judges.
func (s *Schema) complete(data any, o *rules.Object, dropStatus bool) {
	defaulting.PruneNonNullableNullsWithoutDefaults(data, &s.structural)
	defaulting.Default(data, &s.structural)
	fields := data.(map[string]any)
	if dropStatus {
		delete(fields, "status")
	}
	fields["metadata"] = nameOf(o)
}

// nameOf returns all of an object's metadata that a schema may speak of.
func nameOf(o *rules.Object) map[string]any {
	metadata := map[string]any{"name": o.Name()}
	if prefix := document.Text(o.Root, "metadata", "generateName"); prefix != "" {
		metadata["generateName"] = prefix
		if o.Name() == "" {
			metadata["name"] = prefix + "x7k2p"
		}
	}
	return metadata
}

// prune reports and drops unknown fields.
func (w *walk) prune(v value, s *Schema, isObject bool) {
	options := structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	unknown := pruning.PruneWithOptions(v.data, &s.structural, isObject, options)
	if len(unknown) > 0 {
		w.pruned = true
		// What is wrongly a list or a map has one fault, and not one for each key in it.
		misshapen := map[*document.Node]bool{}
		s.findMisshapen(v.node, misshapen)
		w.reportUnknown(v.node, slices.DeleteFunc(unknown, func(path string) bool { return misshapen[locate(v.node, path).key] }))
	}
}

func (w *walk) reportUnknown(n *document.Node, paths []string) {
	for _, path := range paths {
		if at := locate(n, path); at.rest == "" && at.key != nil {
			w.Unknown(at.key)
		}
	}
}

// findMisshapen marks all that is written inside a list or a map where the schema wants something else.
func (s *Schema) findMisshapen(n *document.Node, marked map[*document.Node]bool) {
	if s == nil || len(document.Resolve(n).Content) == 0 {
		return
	}
	want := kinds.Object
	if document.TypeOf(n) == document.List {
		want = kinds.Array
	}
	if s.types != nil && !slices.Contains(s.types, want) {
		document.Walk(document.Resolve(n), func(inner *document.Node) { marked[inner] = true })
		return
	}
	for key, field := range document.Fields(n) {
		s.field(key.Value).findMisshapen(field, marked)
	}
	for _, item := range document.Items(n) {
		s.items.findMisshapen(item, marked)
	}
}

func (w *walk) check(v value, s *Schema) {
	if s == nil || v.data == nil && (s.structural.Nullable || s.types == nil) {
		return
	}
	if !s.takes(v.data) {
		w.reportType(v, s)
		return
	}
	before, l := len(w.Pass.Findings), s.structural.ValueValidation
	switch data := v.data.(type) {
	case map[string]any:
		w.checkFields(v, data, s)
	case []any:
		w.checkItems(v, data, s)
	}
	if l != nil && !v.defaulted {
		w.checkLimits(v, l)
	}
	if s.alternatives != nil && !v.defaulted && len(w.Pass.Findings) == before {
		w.checkAlternatives(v, s)
	}
	if s.rules != nil {
		w.later = append(w.later, ruled{v, s})
	}
}

func (s *Schema) takes(data any) bool {
	is := func(types ...kinds.Type) bool {
		return s.types == nil || slices.ContainsFunc(types, func(t kinds.Type) bool { return slices.Contains(s.types, t) })
	}
	switch data.(type) {
	case string:
		return is(kinds.String, kinds.IntOrString)
	case int64:
		return is(kinds.Integer, kinds.Number, kinds.IntOrString)
	case float64:
		return is(kinds.Number)
	case bool:
		return is(kinds.Boolean)
	case map[string]any:
		return is(kinds.Object)
	case []any:
		return is(kinds.Array)
	}
	return false
}

func (w *walk) reportType(v value, s *Schema) {
	want := s.types[0]
	if _, isFraction := v.data.(float64); isFraction && want == kinds.IntOrString {
		want = kinds.String // a CRD takes the quantity 0.5 only in quotes
	}
	if v.defaulted {
		return
	}
	before := len(w.Pass.Findings)
	w.WrongType(v.node, want)
	// Only server-side apply rejects a list in place of a string that has a format.
	if _, isList := v.data.([]any); isList && want == kinds.String && len(w.Pass.Findings) > before && strfmt.Default.ContainsName(document.Text(s.node, "format")) {
		w.Pass.Findings[before].Severity = finding.Warning
	}
}

func (w *walk) checkFields(v value, data map[string]any, s *Schema) {
	written := 0
	for key, n := range document.Fields(v.node) {
		field, kept := data[key.Value]
		if v.defaulted || !kept || document.TypeOf(n) == document.Null && field != nil {
			continue
		}
		written++
		w.check(value{data: field, node: n, old: v.oldField(key.Value)}, s.field(key.Value))
	}
	if written < len(data) {
		w.checkDefaults(v, data, s)
	}
	if v.defaulted {
		return
	}
	if l := s.structural.ValueValidation; l != nil {
		for _, name := range l.Required {
			if _, ok := data[name]; !ok {
				w.Missing(v.node, name)
			}
		}
	}
	if s.structural.XEmbeddedResource && v.node != w.Root {
		w.checkEmbedded(v)
	}
}

// checkDefaults visits the fields that the server has filled in, since they may have CEL rules.
func (w *walk) checkDefaults(v value, data map[string]any, s *Schema) {
	for _, name := range slices.Sorted(maps.Keys(data)) {
		field := s.fields[name]
		if field != nil && (v.defaulted || field.structural.Default.Object != nil && document.TypeOf(document.Get(v.node, name)) == document.Null) {
			w.check(value{data[name], v.node, true, v.oldField(name)}, field)
		}
	}
}

func (s *Schema) field(name string) *Schema {
	if field, declared := s.fields[name]; declared {
		return field
	}
	return s.values
}

func (w *walk) checkItems(v value, data []any, s *Schema) {
	nodes, before := document.Items(v.node), len(w.Pass.Findings)
	oldItem := v.oldItems(s)
	for i, item := range data {
		if v.defaulted || document.TypeOf(nodes[i]) == document.Null && item != nil {
			w.check(value{item, v.node, true, oldItem(item)}, s.items)
		} else {
			w.check(value{item, nodes[i], false, oldItem(item)}, s.items)
		}
	}
	if s.structural.XListType != nil && len(data) > 1 && !v.defaulted && !w.inDefault && len(w.Pass.Findings) == before {
		w.checkUnique(v, s)
	}
}

// checkUnique reports the repeats in a list that is a set or a map.
func (w *walk) checkUnique(v value, s *Schema) {
	list := structuralschema.Structural{Extensions: s.structural.Extensions}
	holder := &structuralschema.Structural{Properties: map[string]structuralschema.Structural{"": list}}
	for _, err := range listtype.ValidateListSetsAndMaps(nil, holder, map[string]any{"": v.data}) {
		// The library writes the empty name as "[]".
		entry := locate(v.node, err.Field[len("[]"):]).value
		if err.Type != field.ErrorTypeDuplicate {
			continue
		}
		// A key that looks like a placeholder, as the names of variables do, repeats all the same.
		if keys := s.structural.XListMapKeys; len(keys) == 1 {
			if _, key := document.Entry(entry, keys[0]); key != nil && !w.Pending(key) {
				entry = key
			}
		}
		w.Duplicate(entry)
	}
}

// checkEmbedded judges the apiVersion, kind and metadata of an object inside another.
func (w *walk) checkEmbedded(v value) {
	embedded := &structuralschema.Structural{Extensions: structuralschema.Extensions{XEmbeddedResource: true}}
	malformed, unknown := objectmeta.CoerceWithOptions(nil, v.data, embedded, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	w.reportUnknown(v.node, unknown)
	if malformed != nil {
		if at := locate(v.node, malformed.Field); w.Sound(at.value) {
			w.Invalid(at.value, "have the types that it has in any object, such as strings for labels")
		}
		return
	}
	for _, err := range objectmeta.Validate(w.Pass.Context(), nil, v.data, embedded, false) {
		if at := locate(v.node, err.Field); err.Type == field.ErrorTypeRequired && at.rest != "" {
			w.Missing(at.value, at.rest)
		} else if w.Sound(at.value) {
			w.Report(at.value, w.Rejected(rules.ValueInvalid, at.value).WithHint("%s", err.Detail))
		}
	}
}
