// Package pipeline runs the pipelines of a kpt package in memory.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	kptfilev1 "github.com/kptdev/kpt/api/kptfile/v1"

	"github.com/krmpipe/krmpipe/internal/kpt/runner"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// The rules of a pipeline itself.
var (
	KptfileInvalid = finding.Rule{ID: "kptfile-invalid", Severity: finding.Error, Summary: "A Kptfile has an unknown key or a malformed step."}
	ConfigMissing  = finding.Rule{ID: "config-missing", Severity: finding.Error, Summary: "A function's configuration file is not there."}
	NotRun         = finding.Rule{ID: "function-not-run", Severity: finding.Error, Summary: "A step of a pipeline could not be run."}
	Failed         = finding.Rule{ID: "function-failed", Severity: finding.Error, Summary: "A function that is not built in failed, or gave output that cannot be used."}
	Reported       = finding.Rule{ID: "function-result", Severity: finding.Error, Summary: "A function that is not built in reported a result."}
	Unsettled      = finding.Rule{ID: "render-unsettled", Severity: finding.Error, Summary: "Each render changes the configuration of the next."}
)

// Options says how to run steps.
type Options struct {
	// Builtins run in-process, in place of any image of their name.
	Builtins []*function.Function
	// Runner runs all other steps.
	Runner runner.Options
	// Started, if set, is told when such a step starts. It returns what to call when the step ends.
	Started func(*Step) (ended func())
}

// A Run is a step and what came of it.
type Run struct {
	*Step
	function.Outcome
	// Stderr and ExitCode are those of a function that is not built in.
	Stderr   string
	ExitCode int
	// Unasked is set if the step did not run only because the options do not allow it.
	Unasked bool

	// config is the step's configuration, and configWas a copy from when the step ran.
	config    *document.Resource
	configWas *document.Node
}

// Result is a rendered package, still in memory.
type Result struct {
	// Runs are in the order in which kpt would have run the steps.
	Runs []Run
	// Findings holds those of every run, and the faults that kept steps from running, sorted.
	Findings  []finding.Finding
	Resources []*document.Resource
	// Saved is set if the files are to be written: nothing failed, or the root Kptfile asks for it all the same.
	Saved bool

	root *tree.Package
}

// A renderer holds what all the packages of one render share.
type renderer struct {
	Options
	steps map[*tree.Package][]*Step
	// topDown and saveOnFailure come from the root Kptfile's annotations.
	topDown, saveOnFailure bool

	mu   sync.Mutex
	runs map[*tree.Package][]Run
	// halted stops all further steps, so that what is saved is what kpt would save.
	halted bool
}

// Render runs the pipelines of root and its subpackages. An error finding stops no later
// step, so one render shows all that is wrong; a package that cannot be read runs none.
func Render(ctx context.Context, root *tree.Package, options Options) (*Result, error) {
	const mostRounds = 10
	result := &Result{root: root, Findings: root.Faults()}
	r := newRenderer(root, options, &result.Findings)
	for round, ready := 1, !finding.Failed(result.Findings); ready; round++ {
		r.runs = map[*tree.Package][]Run{}
		if err := r.render(ctx, root); err != nil {
			return nil, withLastWords(err, r.inOrder(root))
		}
		result.Runs, result.Saved = r.inOrder(root), r.saveOnFailure
		// A parent often sets values in a subpackage's configuration. kpt leaves those for the next
		// render; going round again makes this one final. Only built-in mutators are sure to bear that.
		stale := slices.IndexFunc(result.Runs, Run.stale)
		if stale < 0 || r.halted || slices.ContainsFunc(result.Runs, func(run Run) bool { return run.Builtin == nil && !run.Validator }) {
			break
		}
		if round == mostRounds {
			run := result.Runs[stale]
			result.Findings = append(result.Findings, run.atFunction(Unsettled.New("the configuration of %s still changes after %d renders", run.Step, round).
				WithHint("look for a setter in it whose value feeds on itself")))
			break
		}
	}
	result.Resources = root.Resources()
	result.dropAnswered()
	for _, run := range result.Runs {
		result.Findings = append(result.Findings, run.Findings...)
	}
	result.Findings = finding.Sorted(result.Findings)
	result.Saved = result.Saved || !finding.Failed(result.Findings)
	return result, nil
}

// withLastWords adds to an error the stderr of the functions that were stopped.
func withLastWords(err error, runs []Run) error {
	for _, run := range runs {
		if run.ExitCode < 0 && run.Stderr != "" {
			err = fmt.Errorf("%w; the stderr of %s ends with: %s", err, run.Step, finding.Printable(lastLines(run.Stderr)))
		}
	}
	return err
}

func newRenderer(root *tree.Package, options Options, faults *[]finding.Finding) *renderer {
	r := &renderer{Options: options, steps: map[*tree.Package][]*Step{}}
	for _, pkg := range root.All() {
		steps, found := readSteps(pkg, options.Builtins)
		r.steps[pkg], *faults = steps, append(*faults, found...)
	}
	for _, kptfile := range root.Kptfile.Resources {
		r.topDown = strings.EqualFold(document.Text(kptfile.Annotation(kptfilev1.BFSRenderAnnotation)), "true")
		r.saveOnFailure = strings.EqualFold(document.Text(kptfile.Annotation(kptfilev1.SaveOnRenderFailureAnnotation)), "true")
	}
	return r
}

// dropAnswered removes what a step reported only because it saw no more than its subpackage.
func (r *Result) dropAnswered() {
	present := sync.OnceValue(func() map[finding.Resource]bool {
		all := map[finding.Resource]bool{}
		for _, resource := range r.Resources {
			all[finding.Resource{Kind: resource.Kind(), Name: resource.Name()}] = true
		}
		return all
	})
	for i, run := range r.Runs {
		// The namespace is not compared, since a parent's steps may have changed it.
		r.Runs[i].Findings = slices.DeleteFunc(run.Findings, func(f finding.Finding) bool {
			return f.Unless != nil && present()[finding.Resource{Kind: f.Unless.Kind, Name: f.Unless.Name}]
		})
	}
}

func (r Run) stale() bool { return r.config != nil && !document.Equal(r.config.Root, r.configWas) }

// render runs a package's own steps after those of its subpackages, or before them. Subpackages
// share no file, so they go in parallel, unless it matters which fails first.
func (r *renderer) render(ctx context.Context, pkg *tree.Package) error {
	if r.saveOnFailure {
		for _, each := range r.order(pkg) {
			if err := r.runSteps(ctx, each); err != nil {
				return err
			}
		}
		return nil
	}
	var errs []error
	if r.topDown {
		errs = append(errs, r.runSteps(ctx, pkg))
	}
	var mu sync.Mutex
	tree.Each(pkg.Subpackages, func(sub *tree.Package) {
		err := r.render(ctx, sub)
		mu.Lock()
		defer mu.Unlock()
		errs = append(errs, err)
	})
	if !r.topDown {
		errs = append(errs, r.runSteps(ctx, pkg))
	}
	return cmp.Or(errs...)
}

// order lists the packages in the order in which kpt renders them.
func (r *renderer) order(pkg *tree.Package) []*tree.Package {
	if r.topDown {
		return pkg.All()
	}
	var all []*tree.Package
	for _, sub := range pkg.Subpackages {
		all = append(all, r.order(sub)...)
	}
	return append(all, pkg)
}

func (r *renderer) inOrder(root *tree.Package) []Run {
	var runs []Run
	for _, pkg := range r.order(root) {
		runs = append(runs, r.runs[pkg]...)
	}
	return runs
}

func (r *renderer) runSteps(ctx context.Context, pkg *tree.Package) error {
	var runs []Run
	for _, step := range r.steps[pkg] {
		if ctx.Err() != nil || r.halted {
			break
		}
		run, err := r.run(ctx, pkg, step)
		if err != nil {
			return err
		}
		if runs = append(runs, run); r.saveOnFailure && finding.Failed(run.Findings) {
			r.halted = true
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs[pkg] = runs
	return context.Cause(ctx)
}

func (r *renderer) run(ctx context.Context, pkg *tree.Package, step *Step) (Run, error) {
	run := Run{Step: step}
	config, err := step.config(pkg.Files)
	if fault, ok := errors.AsType[finding.Finding](err); ok {
		run.Findings = []finding.Finding{fault}
		return run, nil
	}
	if config != nil {
		run.config, run.configWas = config, document.Copy(config.Root)
	}
	all := pkg.Resources()
	in := function.Input{Resources: step.selected(all), Config: config}
	in.Target.Partial = pkg.Nested || len(in.Resources) < len(all)
	if step.Builtin == nil {
		return run, r.runExternal(ctx, pkg, &run, in)
	}
	// A mutator is tried on twins where its edits must not stay: under validators, or if it fails and all is saved.
	if !step.Builtin.Validator && (step.Validator || r.saveOnFailure) {
		trial := in
		trial.Resources = document.Scratch(in.Resources)
		if run.Outcome = step.Builtin.Apply(trial); step.Validator || finding.Failed(run.Findings) {
			return run, nil
		}
	}
	run.Outcome = step.Builtin.Apply(in)
	return run, nil
}
