// Package functions lists the built-in functions.
package functions

import (
	applyreplacements "github.com/krmpipe/krmpipe/functions/apply-replacements"
	applysetters "github.com/krmpipe/krmpipe/functions/apply-setters"
	checkwaitfor "github.com/krmpipe/krmpipe/functions/check-wait-for"
	genpkgcontext "github.com/krmpipe/krmpipe/functions/gen-pkg-context"
	normalizepatches "github.com/krmpipe/krmpipe/functions/normalize-patches"
	searchreplace "github.com/krmpipe/krmpipe/functions/search-replace"
	setannotations "github.com/krmpipe/krmpipe/functions/set-annotations"
	setimage "github.com/krmpipe/krmpipe/functions/set-image"
	setlabels "github.com/krmpipe/krmpipe/functions/set-labels"
	setnamespace "github.com/krmpipe/krmpipe/functions/set-namespace"
	"github.com/krmpipe/krmpipe/functions/starlark"
	validatenamespace "github.com/krmpipe/krmpipe/functions/validate-namespace"
	validatereferences "github.com/krmpipe/krmpipe/functions/validate-references"
	validateschema "github.com/krmpipe/krmpipe/functions/validate-schema"
	"github.com/krmpipe/krmpipe/pkg/function"
)

//go:generate go test . ../internal/explain -run TestGenerated|TestRulesPage -update

// All returns every function, mutators first.
func All() []*function.Function {
	return []*function.Function{
		applysetters.Function,
		setnamespace.Function,
		applyreplacements.Function,
		setlabels.Function,
		setannotations.Function,
		setimage.Function,
		searchreplace.Function,
		starlark.Function,
		normalizepatches.Function,
		genpkgcontext.Function,
		validatenamespace.Function,
		validateschema.Function,
		validatereferences.Function,
		checkwaitfor.Function,
	}
}
