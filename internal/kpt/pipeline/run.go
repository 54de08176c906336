package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// run runs one step. unfinished says that a mutator before it has not done its work.
func (r *renderer) run(ctx context.Context, step *Step, unfinished bool) (Run, error) {
	if r.Started != nil {
		defer r.Started(step)()
	}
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
		if run.Declined != "" && step.standsInFor != "" {
			r.runImageInstead(ctx, &run, in)
		}
	}
	for i, f := range run.Findings {
		if f.File == "" {
			run.Findings[i] = step.atFunction(f)
			run.Findings[i].Resource = cmp.Or(f.Resource, run.Findings[i].Resource)
		}
	}
	return run, ApplyChanges(step.pkg, run.Changes)
}

func (r *renderer) input(step *Step, config *document.Resource, unfinished bool) function.Input {
	all := step.pkg.Resources()
	in := function.Input{Resources: step.selected(all), Config: config, Known: r.Known, Image: step.standsInFor, Version: step.version, Dir: step.pkg.Dir}
	for _, sub := range step.pkg.All()[1:] {
		in.Subpackages = append(in.Subpackages, sub.Dir)
	}
	in.OthersSkipped = r.SkipUnasked && slices.ContainsFunc(r.steps[step.pkg], func(s *Step) bool { return s.Builtin == nil && !s.Validator })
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

// runImageInstead leaves a step to the catalog's image, since the built-in function has declined it.
func (r *renderer) runImageInstead(ctx context.Context, run *Run, in function.Input) {
	step := *run.Step
	step.Builtin, step.advice = nil, run.Declined
	*run = Run{Step: &step, configWas: run.configWas}
	r.runExternal(ctx, run, in)
	if !run.Skipped {
		run.Summary = step.advice
	}
}

func (r *Run) apply(ctx context.Context, in function.Input) {
	r.Outcome = r.Builtin.Apply(ctx, in)
	r.Stderr = strings.TrimSuffix(r.Log, "\n")
	if r.Validator {
		r.Changes = nil
	}
	if err := r.admit(r.Changes); err != nil {
		r.Findings, r.Changes = append(r.Findings, function.Failed.New("%s %v", r.Step, err)), nil
	}
}
