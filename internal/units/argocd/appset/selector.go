package appset

import (
	"github.com/krmpipe/krmpipe/internal/units/argocd/template"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// An answer is ordered so that min is "and", and max is "or".
type answer uint8

const (
	no answer = iota
	maybe
	yes
)

func (a answer) not() answer { return yes - a }

func same(a, b *document.Node) answer {
	switch {
	case !template.Known(a) || !template.Known(b):
		return maybe
	case (a == nil) == (b == nil) && document.Text(a) == document.Text(b):
		return yes
	}
	return no
}

// selected returns the parameters that a label selector may keep.
func (e expander) selected(all []parameters, selector *document.Node) []parameters {
	if selector == nil {
		return all
	}
	var kept []parameters
	for _, p := range all {
		if fits := selects(selector, flat(p.values)); fits != no {
			kept = append(kept, parameters{p.values, p.conditional || fits == maybe})
		}
	}
	return kept
}

func selects(selector, values *document.Node) answer {
	fits := yes
	for key, want := range document.Fields(document.Get(selector, "matchLabels")) {
		fits = min(fits, same(template.Lookup(values, key.Value), want))
	}
	for _, expression := range document.Items(selector, "matchExpressions") {
		value, among := template.Lookup(values, document.Text(expression, "key")), no
		for _, want := range document.Items(expression, "values") {
			among = max(among, same(value, want))
		}
		switch document.Text(expression, "operator") {
		case "In":
			fits = min(fits, among)
		case "NotIn":
			fits = min(fits, among.not())
		case "Exists":
			fits = min(fits, same(value, nil).not())
		case "DoesNotExist":
			fits = min(fits, same(value, nil))
		}
	}
	return fits
}
