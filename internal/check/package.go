package check

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/kpt/runner"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func (c *checker) checkPackage(ctx context.Context, u *unit, root *tree.Package) error {
	options := pipeline.Options{Runner: c.Runner}
	for _, f := range c.Functions {
		informed := *f
		informed.Run = func(pass *function.Pass) {
			pass.Known = c.known
			f.Run(pass)
		}
		options.Builtins = append(options.Builtins, &informed)
	}
	result, err := pipeline.Render(ctx, root, options)
	if err != nil {
		return err
	}
	u.resources = result.Resources
	// A validator that the pipeline has run on everything is not run again, as its configuration may matter.
	pending, scopesDeclared := slices.Clone(c.Functions), false
	for _, run := range result.Runs {
		if run.Builtin == nil || !run.Builtin.Validator {
			continue
		}
		if scopesDeclared = true; run.Package == root.Dir && run.Validator && !run.Selective() {
			pending = slices.DeleteFunc(pending, func(f *function.Function) bool { return f.Name == run.Builtin.Name })
		}
	}
	findings := c.validateWith(pending, u.resources, root.Nested)
	if scopesDeclared {
		findings = without(findings, scopeUnknown)
	}
	// What a step missed in its subpackage has by now been judged on the whole package.
	result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Unless != nil && !root.Nested })
	unfinished := finding.Failed(result.Findings) && len(result.Runs) == 0
	for _, run := range result.Runs {
		if run.Unasked {
			at := run.Findings[0]
			result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == at.Rule && f.Position == at.Position })
			u.findings = append(u.findings, notRun(run, at))
		}
		unfinished = unfinished || !run.Validator && finding.Failed(run.Findings)
	}
	if findings = append(oncePerKind(findings), result.Findings...); unfinished {
		softenUnfinished(findings)
	}
	u.findings = append(u.findings, findings...)
	return nil
}

// notRun rewords the refusal of a step that was not asked for, or says why it could not have run.
func notRun(run pipeline.Run, at finding.Finding) finding.Finding {
	f := NotChecked.New("%s is not run, so what it would do is not checked", run.Step).WithHint("if you trust it, pass --allow-images")
	if run.Exec != "" {
		f.Hint = "if you trust it, pass --allow-exec"
		// A program on PATH is for the machine that renders to have.
		if _, refusal := runner.Locate(run.Package, run.Exec); refusal != nil && strings.Contains(strings.Fields(run.Exec + " .")[0], "/") {
			f = ExecNotFound.New("%s cannot be run, because %s", run.Step, refusal.Reason).
				WithHint("%s; kpt itself looks only from its working directory", refusal.Hint)
			found := findProgram(run.Package, strings.Fields(run.Exec)[0])
			if inside, err := filepath.Rel(run.Package, found); found != "" && err == nil {
				right := "./" + filepath.ToSlash(inside)
				f = f.WithHint("write %s, and run kpt from %s, as it looks only from its working directory", right, run.Package).Propose(right)
			}
		}
	}
	f.Position, f.Resource, f.Field = at.Position, at.Resource, at.Field
	return f
}
