package openapi

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// maxSizeWithRules bounds the schemas whose rules are compiled, as that walks all below them.
// No CRD that fits into a request has so many; only a JSON schema's $refs can multiply to it.
const maxSizeWithRules = 200_000

// A ruled is a value whose schema has CEL rules.
type ruled struct {
	value
	schema *Schema
}

// A program holds the compiled rules of one schema, without those of the schemas below it.
type program struct {
	validator *cel.Validator
	// compiles is slow, and so is asked only after a rule has failed.
	compiles func() bool
}

// programKey shares a program among the versions, copies and places of a schema.
type programKey struct {
	schema   Fingerprint
	isObject bool
	// hasOld is set for the program that has the transition rules too.
	hasOld bool
}

// checkRules runs the rules of all values under the server's one budget for an object.
func (w *walk) checkRules() {
	budget := int64(celconfig.RuntimeCELCostBudget)
	for _, v := range w.later {
		isObject := v.node == w.Root && !v.defaulted || v.schema.structural.XEmbeddedResource
		p := function.Remember(w.Pass.Known.Memo, programKey{v.schema.fingerprint(), isObject, v.old != nil}, func() program {
			if v.old != nil {
				return v.schema.newProgram(v.schema.rules, isObject)
			}
			return v.schema.newProgram(slices.DeleteFunc(slices.Clone(v.schema.rules), needsOldValue), isObject)
		})
		if p.validator == nil {
			continue
		}
		faults, left := p.validator.Validate(w.Pass.Context(), nil, nil, v.data, v.old, budget)
		if len(faults) > 0 && w.Pass.Context().Err() == nil && w.Sound(v.node) && !w.Fragment() && p.compiles() {
			at := v.node
			if !v.defaulted {
				at = locate(at, faults[0].Field).value
			}
			w.BreaksRule(w.culprit(at, v.schema.rules), v.node, faults[0].Detail)
		}
		if budget = left; budget < 0 {
			return
		}
	}
}

// needsOldValue reports a transition rule, which the server does not run on a new object.
func needsOldValue(rule apiextensionsv1.ValidationRule) bool {
	return strings.Contains(rule.Rule, cel.OldScopedVarName) && (rule.OptionalOldSelf == nil || !*rule.OptionalOldSelf)
}

// newProgram compiles some of the schema's rules. Its validator takes an old value too, and is nil if there are none.
func (s *Schema) newProgram(rules apiextensionsv1.ValidationRules, isObject bool) program {
	if len(rules) == 0 {
		return program{}
	}
	return program{
		validator: cel.NewValidator(narrowed(s.with(rules), rules), isObject, celconfig.PerCallLimit),
		compiles: sync.OnceValue(func() bool {
			results, err := s.compile(rules, isObject)
			return err == nil && !slices.ContainsFunc(results, func(r cel.CompilationResult) bool { return r.Error != nil })
		}),
	}
}

func (s *Schema) with(rules apiextensionsv1.ValidationRules) *structuralschema.Structural {
	ruled := s.structural
	ruled.XValidations = rules
	return &ruled
}

// narrowed leaves out of a schema the fields that no rule names, as the library copies
// the schemas of all fields each time that a rule reads one. A rule that compares versions may read all.
func narrowed(s *structuralschema.Structural, rules apiextensionsv1.ValidationRules) *structuralschema.Structural {
	names := func(word string) bool {
		return slices.ContainsFunc(rules, func(rule apiextensionsv1.ValidationRule) bool {
			return strings.Contains(rule.Rule, word) || strings.Contains(rule.MessageExpression, word) || strings.Contains(rule.FieldPath, word)
		})
	}
	if s == nil || names(cel.OldScopedVarName) {
		return s
	}
	narrow := *s
	narrow.Items, narrow.Properties = narrowed(s.Items, rules), maps.Clone(s.Properties)
	for name, field := range s.Properties {
		if escaped, ok := apiservercel.Escape(name); names(name) || ok && names(escaped) {
			narrow.Properties[name] = *narrowed(&field, rules)
		} else {
			delete(narrow.Properties, name)
		}
	}
	return &narrow
}

// compile takes every function that some version of the server knows.
func (s *Schema) compile(rules apiextensionsv1.ValidationRules, isObject bool) ([]cel.CompilationResult, error) {
	base := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	return cel.Compile(s.with(rules), model.SchemaDeclType(&s.structural, isObject), celconfig.PerCallLimit, base, cel.StoredExpressionsEnvLoader())
}

var selectedField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.\??(\w+)`) })

// culprit returns a field below n that a patch wrote and the rules read, or else n.
func (w *walk) culprit(n *document.Node, rules apiextensionsv1.ValidationRules) *document.Node {
	if w.Origin == nil || w.Origin.Source() == nil {
		return n
	}
	read := map[string]bool{}
	for _, rule := range rules {
		for _, match := range selectedField().FindAllStringSubmatch(rule.Rule, -1) {
			read[match[1]] = true
		}
	}
	for inner := range document.Nodes(n) {
		for key, field := range document.Fields(inner) {
			if read[key.Value] && len(field.Content) == 0 && w.PlaceOf(field).File != w.Origin.Source().Path {
				return field
			}
		}
	}
	return n
}
