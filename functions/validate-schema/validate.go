// Package validateschema reports what the API server would reject.
package validateschema

import (
	_ "embed"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/builtin"
	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/custom"
	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

//go:embed README.md
var readme string

// Function is validate-schema.
var Function = &function.Function{
	Name:        "validate-schema",
	Doc:         readme,
	Validator:   true,
	StandsInFor: catalogImages,
	Rules:       rules.All(),
	Run:         run,
}

func run(pass *function.Pass) {
	catalog := readCatalogSettings(pass, pass.Settings(append(catalogKeys, "kubernetesVersion")...))
	if pass.Failed() {
		return
	}
	judge := custom.NewJudge(pass, catalog.folders)
	for _, r := range judge.Objects() {
		if pass.Configures(r) || catalog.skips(r) {
			continue
		}
		o := &rules.Object{Resource: r, Pass: pass}
		if kinds.Builtin(kinds.Of(r)) {
			builtin.Check(o)
			judge.CheckDefinition(o)
		} else {
			builtin.CheckMetadata(o)
			judge.Check(o)
		}
	}
	pass.Summary = finding.Count(len(pass.Objects()), "object") + " checked" + catalog.finish(pass, judge.Unchecked())
}
