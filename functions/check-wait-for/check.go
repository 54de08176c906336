// Package checkwaitfor reports waits and orderings that are rejected, ignored, or can never end.
package checkwaitfor

import (
	_ "embed"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/cliutils"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/hooks"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/pulumi"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

//go:embed README.md
var readme string

// Function is check-wait-for.
var Function = &function.Function{
	Name:      "check-wait-for",
	Doc:       readme,
	Validator: true,
	Rules: []finding.Rule{
		rules.Rejected, rules.Never, rules.Misleading, rules.Ignored, rules.Status, rules.Malformed, rules.External,
		rules.Cycle, rules.Early, rules.Path, rules.Deadlock, rules.Hook, rules.HookOrder,
	},
	Run: run,
}

func run(pass *function.Pass) {
	s := pass.Settings("pulumiVersion", "complete")
	provider := pulumi.ReadVersion(s)
	if s.Get("complete") != nil {
		pass.Target.Partial = !s.Bool("complete")
	}
	if pass.Failed() {
		return
	}
	appliers := appliersOf(pass)
	needs := live.NeedsOf(pass.Index())
	checkKeys(pass, appliers)
	pulumi.Check(pass, provider, appliers.pulumi)
	if appliers.cliUtils {
		cliutils.Check(pass, needs)
	} else {
		cliutils.CheckConditionStatuses(pass)
	}
	hooks.Check(pass, needs, appliers.hooks)
	pass.Summary = finding.Count(len(pass.Objects()), "object") + " checked"
}
