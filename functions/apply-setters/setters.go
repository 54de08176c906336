// Package applysetters fills the fields that are marked `# kpt-set:`.
package applysetters

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

//go:embed README.md
var readme string

var (
	ruleType       = finding.Rule{ID: "setter-wrong-type", Severity: finding.Error, Summary: "A setter's value does not have the type of its field."}
	ruleMissing    = finding.Rule{ID: "setter-missing", Severity: finding.Error, Summary: "A setter is needed, and was neither given nor could be read back."}
	ruleConstraint = finding.Rule{ID: "setter-not-allowed", Severity: finding.Error, Summary: "A setter's value breaks its declared constraint."}
	ruleMisspelt   = finding.Rule{ID: "setter-misspelt", Severity: finding.Warning, Summary: "A marker and the configuration spell one setter in two ways."}
	ruleUnused     = finding.Rule{ID: "setter-unused", Severity: finding.Warning, Summary: "A setter is given or constrained, and no marker uses it."}
	ruleMarker     = finding.Rule{ID: "marker-broken", Severity: finding.Warning, Summary: "A kpt-set marker is malformed or marks nothing."}
	ruleNoMarker   = finding.Rule{ID: "markers-stripped", Severity: finding.Error, Summary: "Under kustomize, setters are given and no field is marked by annotation."}
	ruleField      = finding.Rule{ID: "setter-field", Severity: finding.Info, Summary: "A field follows a setter; listed on request."}
)

// Function is apply-setters.
var Function = &function.Function{
	Name:        "apply-setters",
	Doc:         readme,
	Repeatable:  true,
	StandsInFor: []function.Image{{Name: "apply-setters", Versions: []string{"v0.1", "v0.2"}}},
	Rules:       []finding.Rule{ruleType, ruleMissing, ruleConstraint, ruleMisspelt, ruleUnused, ruleMarker, ruleNoMarker, ruleField},
	Run:         run,
}

func run(pass *function.Pass) {
	config := readConfig(pass)
	if pass.Failed() {
		return
	}
	fields, embedded := findFields(pass, pass.Index().Kinds())
	if pass.FromKustomize && len(fields) == 0 && len(config.given) > 0 {
		pass.Report(nil, nil, ruleNoMarker.New("setters are given, but no field is marked: kustomize strips `# kpt-set:` comments before a function sees them").
			WithHint("mark fields in the annotation %s, as in `spec.replicas: ${replicas}`", annotation))
		return
	}
	if !withinLimits(pass, config, fields) {
		return
	}
	// Every value is read before any is written.
	known := newEvidence(pass.Resources, fields)
	config.check(pass, fields)
	checkNames(pass, config, fields, known)

	followers := 0
	for _, f := range fields {
		if !slices.ContainsFunc(f.pattern.names, config.gives) {
			continue
		}
		value, fault := f.valueFrom(config.given, known)
		if value == nil {
			pass.Report(f.resource, f.place, fault)
			continue
		}
		if !document.Equal(f.node, value) {
			f.file.Set(f.node, value)
		}
		followers++
		if config.listFields {
			pass.Report(f.resource, f.place, ruleField.New("%s follows %s", f, finding.Quoted(f.pattern.names, "and")))
		}
	}
	for _, e := range embedded {
		e.store(pass)
	}
	if followers == 0 {
		failIfPinned(pass)
	}
	pass.Summary = fmt.Sprintf("%s set from %s", finding.Count(followers, "field"), finding.Count(len(config.given), "setter"))
}

// valueFrom returns what the field must hold, or else why that cannot be told.
func (f *field) valueFrom(given map[string]*document.Node, known *evidence) (*document.Node, finding.Finding) {
	names := f.pattern.names
	if f.unclear() {
		fault := ruleMarker.New("the marker for %s in %s follows more than a key and its value, and setting it would delete the rest", finding.Quoted(names, "and"), f).
			WithHint("give the value a `key=value` line of its own, and put it in quotes if it has blanks")
		fault.Severity = finding.Error
		return nil, fault
	}
	if f.pattern.whole() {
		return f.typed(given[names[0]], names)
	}
	values := make([]string, len(names))
	var missing []string
	for i, name := range names {
		value, ok := given[name]
		if !ok {
			missing = append(missing, name)
			continue
		}
		values[i] = value.Value
		if document.IsCollection(value) {
			return nil, ruleType.New("setter %q is %s, so it cannot be part of the text in %s", name, document.TypeOf(value), f).
				WithHint("mark the field with ${%s} alone", name)
		}
	}
	if document.IsCollection(f.node) {
		return nil, ruleType.New("%s is %s, so its marker must be one setter alone", f, document.TypeOf(f.node)).
			WithHint("mark the field with ${%s} alone", names[0])
	}
	if len(missing) == 0 {
		return f.typed(document.NewString(f.pattern.expand(values)), names)
	}
	text, fits := known.complete(f, values, missing)
	if fits == one {
		return f.typed(document.NewString(text), names)
	}
	// The pattern is not quoted: its fixed text is part of the value, which may be a Secret's.
	reason := "does not fit"
	if fits == several {
		reason = "can be split in several ways by"
	}
	return nil, ruleMissing.New("%s needs %s, which was not given, and its present value %s its marker",
		f, finding.Quoted(missing, "and"), reason).
		WithHint("add %s to the setters", finding.Quoted(missing, "and"))
}
