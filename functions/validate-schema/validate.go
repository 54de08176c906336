// Package validateschema reports what the API server would reject.
package validateschema

import (
	"cmp"
	_ "embed"
	"slices"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/builtin"
	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/custom"
	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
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
	settings := pass.Settings(append(catalogKeys, function.KubernetesVersion)...)
	catalog, release := readCatalogSettings(pass, settings), cmp.Or(settings.Release(), pass.Known.Release)
	if pass.Failed() {
		return
	}
	judge := custom.NewJudge(pass, catalog.folders)
	for _, r := range slices.Concat(pass.Objects(), looseLocalConfig(pass, judge)) {
		if pass.Configures(r) || catalog.skips(r) {
			continue
		}
		o := &rules.Object{Resource: r, Pass: pass, Release: release}
		if r.LocalConfig() {
			prepareLocalConfig(o)
		}
		if builtin.Claims(o) {
			builtin.Check(o)
			judge.CheckDefinition(o)
		} else {
			builtin.CheckMetadata(o)
			judge.Check(o)
		}
	}
	pass.Summary = finding.Count(len(pass.Objects()), "object") + " checked" + catalog.finish(pass, judge.Unchecked())
}
