package pipeline

import (
	"cmp"
	"context"
	"errors"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// run runs one step. unfinished says that a mutator before it has not done its work.
func (r *renderer) run(ctx context.Context, step *Step, unfinished bool) (Run, error) {
	run := Run{Step: step}
	config, err := step.config()
	if fault, ok := errors.AsType[finding.Finding](err); ok {
		run.Findings, run.Skipped = []finding.Finding{fault}, true
		return run, nil
	}
	if config != nil {
		run.configWas = settingsOf(config)
	}
	in := r.input(step, config, unfinished)
	wanted, err := step.wanted(ctx, in.Resources)
	switch {
	case err != nil:
		f := NotRun.New("%s was not run, because its `when` failed: %v", step, err).
			WithHint("test for a field that some resources lack, as in has(r.spec)")
		run.Findings, run.Skipped = []finding.Finding{step.at("when", in.Target.UnlessUnfinished(f))}, true
	case !wanted:
		run.Unwanted = true
	case step.Builtin == nil:
		r.runExternal(ctx, &run, in)
	default:
		r.runBuiltin(ctx, &run, in)
	}
	for i, f := range run.Findings {
		if f.File == "" {
			run.Findings[i] = step.atFunction(f)
			run.Findings[i].Resource = cmp.Or(f.Resource, run.Findings[i].Resource)
		}
	}
	return run, applyChanges(step.pkg, run.Changes)
}

func (r *renderer) input(step *Step, config *document.Resource, unfinished bool) function.Input {
	all := step.pkg.Resources()
	in := function.Input{Resources: step.selected(all), Config: config, Known: r.Known, Image: step.standsInFor, Version: step.version, Dir: step.pkg.Dir}
	for _, sub := range step.pkg.All()[1:] {
		in.Subpackages = append(in.Subpackages, sub.Dir)
	}
	in.Target.Applier = r.Target.Applier
	// A validator that the pipeline lists was asked for, and keeps its errors.
	if step.Builtin != nil && step.Builtin.Validator {
		in.Target = r.Target
		in.Target.Applier = function.Listed
	}
	in.Target.Unfinished = in.Target.Unfinished || unfinished
	in.Target.Partial = in.Target.Partial || step.pkg.Nested || len(in.Resources) < len(all)
	return in
}

func (r *renderer) runBuiltin(ctx context.Context, run *Run, in function.Input) {
	// A mutator is tried on twins where its edits must not stay: under validators, or if it fails and all is saved.
	if !run.Builtin.Validator && (run.Validator || r.saveOnFailure) {
		trial := in
		trial.Resources = document.Scratch(in.Resources)
		run.apply(ctx, trial)
		run.Changes = nil
		if run.Validator || finding.Failed(run.Findings) {
			return
		}
	}
	run.apply(ctx, in)
}

func (r *Run) apply(ctx context.Context, in function.Input) {
	r.Outcome = r.Builtin.Apply(ctx, in)
	if r.Validator {
		r.Changes = nil
	}
	if err := checkChanges(r.pkg, r.Changes); err != nil {
		r.Findings, r.Changes = append(r.Findings, function.Failed.New("%s %v", r.Step, err)), nil
	}
}
