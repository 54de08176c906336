// Package functions lists the built-in functions.
package functions

import (
	applysetters "github.com/krmpipe/krmpipe/functions/apply-setters"
	checkwaitfor "github.com/krmpipe/krmpipe/functions/check-wait-for"
	genpkgcontext "github.com/krmpipe/krmpipe/functions/gen-pkg-context"
	normalizepatches "github.com/krmpipe/krmpipe/functions/normalize-patches"
	setnamespace "github.com/krmpipe/krmpipe/functions/set-namespace"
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
		normalizepatches.Function,
		genpkgcontext.Function,
		validatenamespace.Function,
		validateschema.Function,
		validatereferences.Function,
		checkwaitfor.Function,
	}
}
