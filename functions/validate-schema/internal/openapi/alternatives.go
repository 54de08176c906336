package openapi

import (
	"errors"
	"slices"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A branch is one schema under oneOf, anyOf, allOf or not.
type branch = structuralschema.NestedValueValidation

// readAlternatives reads those four keywords, and reports whether this is one that it wholly understood.
// A branch that is not wholly understood allows too much, which must not count against a value.
func (r reader) readAlternatives(v *limits, keyword string, value *document.Node) (exact bool) {
	switch keyword {
	case "allOf":
		v.AllOf, exact = r.readBranches(value)
	case "anyOf":
		v.AnyOf, exact = r.readBranches(value)
	case "oneOf":
		if v.OneOf, exact = r.readBranches(value); !exact {
			v.OneOf = []branch{{ValueValidation: limits{AnyOf: v.OneOf}}}
		}
	case "not":
		if v.Not, exact = r.readBranch(value); !exact {
			v.Not = nil
		}
	}
	return exact
}

func (r reader) readBranches(list *document.Node) (branches []branch, exact bool) {
	exact = true
	for _, item := range document.Items(list) {
		b, ok := r.readBranch(item)
		branches, exact = append(branches, *b), exact && ok
	}
	return branches, exact
}

func (r reader) readBranch(n *document.Node) (b *branch, exact bool) {
	b, exact = &branch{}, document.TypeOf(n) == document.Map
	own := &b.ValueValidation
	for key, value := range document.Fields(n) {
		ok := true
		switch key.Value {
		case "type":
			b.ForbiddenGenerics.Type = document.Text(value)
			ok = b.ForbiddenGenerics.Type != ""
		case "items":
			b.Items, ok = r.readBranch(value)
		case "properties":
			b.Properties = map[string]branch{}
			for name, field := range document.Fields(value) {
				child, childOK := r.readBranch(field)
				b.Properties[name.Value], ok = *child, ok && childOK
			}
		default:
			ok = r.readLimit(&own, key.Value, document.Resolve(value)) || isAnnotation(key.Value)
		}
		exact = exact && ok
	}
	if r.json != nil && !isPattern(b.Pattern) {
		b.Pattern, exact = "", false
	}
	return b, exact
}

func alternativesValidator(v *limits) *validate.SchemaValidator {
	only := structuralschema.Structural{ValueValidation: &limits{AllOf: v.AllOf, AnyOf: v.AnyOf, OneOf: v.OneOf, Not: v.Not}}
	return validate.NewSchemaValidator(only.ToKubeOpenAPI(), nil, "", strfmt.Default)
}

// checkAlternatives reports a value that fits none of the forms that its schema lists, or too many.
func (w *walk) checkAlternatives(v value, s *Schema) {
	result := s.alternatives().Validate(v.data)
	if result.IsValid() || !w.Sound(v.node) {
		return
	}
	l := s.structural.ValueValidation
	var choices, written []string
	for _, b := range slices.Concat(l.OneOf, l.AnyOf) {
		if len(b.Required) > 0 && !slices.Contains(choices, b.Required[0]) {
			choices = append(choices, b.Required[0])
		}
	}
	for key, field := range document.Fields(v.node) {
		if slices.Contains(choices, key.Value) && document.TypeOf(field) != document.Null {
			written = append(written, key.Value)
		}
	}
	switch {
	case len(written) > 1 && l.OneOf != nil:
		_, second := document.Entry(v.node, written[1])
		w.Conflict(second, "which is not allowed together with %s", written[0])
	case len(written) == 0 && len(choices) > 0 && len(choices) == len(l.OneOf)+len(l.AnyOf):
		w.Missing(v.node, choices...)
	default:
		w.reportClosestForm(v, result.Errors)
	}
}

// reportClosestForm reports why the branch that fits best does not.
func (w *walk) reportClosestForm(v value, faults []error) {
	for _, err := range faults {
		var fault *openapierrors.Validation
		if !errors.As(err, &fault) {
			continue
		}
		at := locate(v.node, fault.Name)
		switch {
		case fault.Code() == openapierrors.RequiredFailCode && at.rest != "":
			w.Missing(at.value, at.rest)
		case fault.Code() == openapierrors.EnumFailCode && document.TypeOf(at.value) == document.String:
			w.Invalid(at.value, "fit the fields beside it, as %s would", finding.Quoted(stringsIn(fault.Values), "or"))
		default:
			w.Invalid(at.value, "have one of the forms that its schema lists under oneOf, anyOf or allOf")
		}
		return
	}
	if !w.Fragment() {
		w.Invalid(v.node, "have exactly one of the forms that its schema lists under oneOf, and none under not")
	}
}

func stringsIn(values []any) []string {
	var all []string
	for _, value := range values {
		if text, ok := value.(string); ok {
			all = append(all, text)
		}
	}
	return all
}
