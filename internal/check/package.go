package check

import (
	"context"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func (c *checker) checkPackage(ctx context.Context, u *unit, root *tree.Package) error {
	options := pipeline.Options{Builtins: c.Functions, Known: c.known, Runner: c.Runner, SkipUnasked: true}
	result, err := pipeline.Render(ctx, root, options)
	if err != nil {
		return err
	}
	u.resources = result.Resources
	// A validator that the pipeline has run on everything is not run again, as its configuration may matter.
	pending := slices.DeleteFunc(slices.Clone(c.Functions), func(f *function.Function) bool { return slices.Contains(result.Judged, f) })
	scopesDeclared := slices.ContainsFunc(result.Runs, func(run pipeline.Run) bool { return run.Builtin != nil && run.Builtin.Validator })
	findings := c.validateWith(pending, u.resources, root.Nested)
	if scopesDeclared {
		findings = without(findings, scopeUnknown)
	}
	// What a step missed in its subpackage has by now been judged on the whole package.
	result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Unless != nil && !root.Nested })
	findings = append(oncePerKind(findings), result.Findings...)
	if result.Unfinished {
		softenUnfinished(findings)
	}
	u.findings = append(u.findings, findings...)
	return nil
}
