// Package validateschema reports what the API server would reject.
package validateschema

import (
	_ "embed"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/builtin"
	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

//go:embed README.md
var readme string

// Function is validate-schema.
var Function = &function.Function{
	Name:      "validate-schema",
	Doc:       readme,
	Validator: true,
	Rules:     rules.All(),
	Run:       run,
}

func run(pass *function.Pass) {
	pass.Settings("kubernetesVersion")
	if pass.Failed() {
		return
	}
	for _, r := range pass.Objects() {
		if pass.Configures(r) {
			continue
		}
		o := &rules.Object{Resource: r, Pass: pass}
		if kinds.Builtin(kinds.Of(r)) {
			builtin.Check(o)
		} else {
			checkCustom(o)
		}
	}
	pass.Summary = finding.Count(len(pass.Objects()), "object") + " checked"
}

// checkCustom judges an object of a kind that is not built in.
func checkCustom(o *rules.Object) {
	builtin.CheckMetadata(o)
}
