package openapi

import (
	"cmp"
	"maps"
	"slices"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Lint reports what the server would reject in the schema n of the CRD o. It goes in stages,
// since each stage's faults would cause more in the next.
func Lint(o *rules.Object, n *document.Node) {
	before := len(o.Pass.Findings)
	clean := func() bool { return !finding.Failed(o.Pass.Findings[before:]) }
	lintKeywords(o, n, true)
	if !clean() {
		return
	}
	s := Read(n)
	for _, fault := range structuralschema.ValidateStructural(nil, &s.structural) {
		reportStructural(o, n, fault)
	}
	if !clean() {
		return
	}
	l := &linter{Object: o}
	l.lint(s, position{isObject: true, correlatable: true, bounded: true, count: 1})
	if l.totalCost > maxTotalCost && clean() {
		o.BadSchema(n, "the estimated cost of all its CEL rules is over the limit; %s", costAdvice)
	}
}

func reportStructural(o *rules.Object, n *document.Node, fault *field.Error) {
	at := locate(n, fault.Field)
	switch {
	case at.rest == "type" && fault.Type == field.ErrorTypeRequired:
		o.BadSchema(at.value, "it has no type")
	case at.rest != "":
		o.BadSchema(at.value, "%s %s", at.rest, fault.Detail)
	default:
		o.BadSchema(at.value, "it %s", fault.Detail)
	}
}

// A linter judges what the server asks of a schema beyond its being structural.
type linter struct {
	*rules.Object
	totalCost float64
}

// A position says what the schemas above one mean for it.
type position struct {
	isObject bool
	// correlatable is set if an old value can be matched with a new one.
	correlatable bool
	// count is how often a value may occur in one object, if that is bounded.
	count   float64
	bounded bool
}

// times returns the position of the entries of a list or a map with at most so many.
func (p position) times(most *int64) position {
	if most == nil {
		p.bounded = false
	} else {
		p.count *= float64(max(*most, 0))
	}
	return p
}

func (l *linter) lint(s *Schema, p position) {
	if s == nil {
		return
	}
	p.isObject = p.isObject || s.structural.XEmbeddedResource
	if s.values != nil && len(s.fields) > 0 {
		l.BadSchema(s.get("additionalProperties"), "it is not allowed together with properties")
	}
	l.lintMapType(s)
	l.lintListType(s)
	l.lintDefault(s)
	l.lintRules(s, p)

	p.isObject = false
	bounds := cmp.Or(s.structural.ValueValidation, &limits{})
	l.lint(s.values, p.times(bounds.MaxProperties))
	entries := p.times(bounds.MaxItems)
	entries.correlatable = p.correlatable && document.Text(s.node, listType) == "map"
	l.lint(s.items, entries)
	for _, name := range slices.Sorted(maps.Keys(s.fields)) {
		l.lint(s.fields[name], p)
	}
}

func (s *Schema) get(keyword string) *document.Node { return document.Get(s.node, keyword) }

const (
	mapType  = "x-kubernetes-map-type"
	listType = "x-kubernetes-list-type"
	listKeys = "x-kubernetes-list-map-keys"
)

func (l *linter) lintMapType(s *Schema) {
	if s.structural.XMapType != nil && s.structural.Type != "object" {
		l.BadSchema(s.get(mapType), "it is only for the type object")
	}
}

func (l *linter) lintListType(s *Schema) {
	st := &s.structural
	if st.XListType == nil && st.XListMapKeys == nil {
		return
	}
	switch kind := document.Text(s.node, listType); {
	case kind != "map" && len(st.XListMapKeys) > 0:
		l.BadSchema(s.get(listKeys), "it needs %s: map", listType)
	case st.Type != "array":
		l.BadSchema(s.get(listType), "it is only for the type array")
	case st.Items == nil: // it is a placeholder
	case kind != "atomic" && st.Items.Nullable:
		l.BadSchema(s.items.get("nullable"), "the items of a %s cannot be null", kind)
	case kind == "set" && st.Items.Type == "object" && document.Text(s.items.node, mapType) != "atomic":
		l.BadSchema(s.get(listType), "the items of a set need %s: atomic", mapType)
	case kind == "set" && st.Items.XListType != nil && *st.Items.XListType != "atomic":
		l.BadSchema(s.items.get(listType), "a list in a set must be atomic")
	case kind == "map" && len(st.XListMapKeys) == 0:
		l.BadSchema(s.get(listType), "it needs %s", listKeys)
	case kind == "map":
		l.lintListKeys(s)
	}
}

func (l *linter) lintListKeys(s *Schema) {
	required := texts(s.items.get("required"))
	for i, n := range document.Items(s.node, listKeys) {
		name := document.Text(n)
		switch key := s.items.fields[name]; {
		case key == nil:
			l.BadSchema(n, "the items have no property %q", name)
		case slices.Contains(s.structural.XListMapKeys[:i], name):
			l.Duplicate(n)
		case key.structural.Type == "object" || key.structural.Type == "array" || key.structural.Nullable:
			l.BadSchema(n, "the key %q must be a single value that is never null", name)
		case key.structural.Default.Object == nil && !slices.Contains(required, name):
			l.BadSchema(n, "the key %q must be required, or have a default", name)
		}
	}
}

// lintDefault judges a default as it would a value that the user wrote.
func (l *linter) lintDefault(s *Schema) {
	if s.structural.Default.Object == nil {
		return
	}
	// The server fills in no defaults below this one before it judges it.
	w, v := &walk{Object: l.Object, inDefault: true}, value{data: document.Data(s.get("default")), node: s.get("default")}
	w.prune(v, s, false)
	w.check(v, s)
}
