// Package pipeline runs the pipelines of a kpt package in memory.
package pipeline

import (
	"cmp"
	"context"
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
	Unsettled      = finding.Rule{ID: "render-unsettled", Severity: finding.Error, Summary: "Each render changes the configuration of the next."}
)

// Options says how to run steps.
type Options struct {
	// Builtins run in-process, in place of their own images and of those that they stand in for.
	Builtins []*function.Function
	// Prefixes lists where else the images of Builtins are published, as in "registry.example.com/team".
	Prefixes []string
	// UseImages leaves each step that has an image to that.
	UseImages bool
	// Known is passed on to built-in functions.
	Known function.Known
	// Target is what built-in validators are told, with Partial and Unfinished set where they hold.
	Target function.Target
	// SkipUnasked makes a step that Runner does not allow a gap in what was checked, and no error.
	SkipUnasked bool
	// Runner runs all other steps.
	Runner runner.Options
	// Started, if set, is told when a step starts. It returns what to call when the step ends.
	Started func(*Step) (ended func())
}

// A Run is a step and what came of it.
type Run struct {
	*Step
	function.Outcome
	// Stderr is what the function printed. ExitCode is that of one that is not built in.
	Stderr   string
	ExitCode int
	// Skipped is set if the step's function could not be started.
	Skipped bool
	// Unwanted is set if the step's `when` does not hold, so that it has nothing to do.
	Unwanted bool

	// given holds the results of a function that is not built in. The first findings are made of them.
	given []*document.Node
	// configWas holds the step's settings from when the step ran, or nil.
	configWas *document.Node
}

// unfinished reports a mutator that has not done its work.
func (r Run) unfinished() bool { return !r.Validator && (r.Skipped || finding.Failed(r.Findings)) }

// stale reports whether the step's configuration has changed since it ran.
func (r Run) stale() bool {
	if r.configWas == nil {
		return false
	}
	config, _ := r.config() // if it is gone, a second run could only fail
	return config != nil && !document.Equal(settingsOf(config), r.configWas)
}

// settingsOf copies a configuration without its metadata, which steps that move or label all objects change too.
func settingsOf(config *document.Resource) *document.Node {
	var scratch document.File
	settings := document.Copy(config.Root)
	scratch.Delete(settings, "metadata")
	return settings
}

// repeatable reports whether the step may run again on its own output.
func (r Run) repeatable() bool {
	return r.Validator || r.Builtin != nil && (r.Builtin.Repeatable || r.Builtin.Validator)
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
	// Unfinished is set if a mutator was skipped or failed, or if no step could run.
	Unfinished bool
	// Judged holds the built-in validators that the root Kptfile has run on the whole package.
	Judged []*function.Function

	root *tree.Package
	// before holds the objects that the package had before any step.
	before []object
}

// Dir returns the folder of the package.
func (r *Result) Dir() string { return r.root.Dir }

// A renderer holds what all the packages of one render share.
type renderer struct {
	Options
	steps map[*tree.Package][]*Step
	// topDown and saveOnFailure come from the root Kptfile's annotations.
	topDown, saveOnFailure bool

	mu   sync.Mutex
	runs map[*tree.Package][]Run
	// unfinished holds the packages on whose resources a mutator has not done its work.
	unfinished map[*tree.Package]bool
	// halted stops all further steps, so that what is saved is what kpt would save.
	halted bool
}

// Render runs the pipelines of root and its subpackages. An error finding stops no later
// step, so one render shows all that is wrong; a package that cannot be read runs none.
func Render(ctx context.Context, root *tree.Package, options Options) (*Result, error) {
	result := &Result{root: root, Findings: root.Faults()}
	r, faults := newRenderer(root, options)
	result.Findings = append(result.Findings, faults...)
	result.Unfinished = finding.Failed(result.Findings)
	result.before = objectsOf(root.Resources())
	if !result.Unfinished {
		if err := r.settle(ctx, result); err != nil {
			return nil, err
		}
	}
	result.Resources = root.Resources()
	result.dropAnswered()
	for _, run := range result.Runs {
		result.Findings = append(result.Findings, run.Findings...)
		result.Unfinished = result.Unfinished || run.unfinished()
		if judgesAll(root, run) {
			result.Judged = append(result.Judged, run.Builtin)
		}
	}
	result.Findings = finding.Sorted(result.Findings)
	result.Saved = result.Saved || !finding.Failed(result.Findings)
	return result, nil
}

// settle runs all steps, and again while their configuration changes. A parent often sets values
// in a subpackage's configuration, which kpt leaves for the next render.
func (r *renderer) settle(ctx context.Context, result *Result) error {
	const mostRounds = 10
	for round := 1; ; round++ {
		r.runs, r.unfinished = map[*tree.Package][]Run{}, map[*tree.Package]bool{}
		if err := r.render(ctx, result.root); err != nil {
			return withStderr(err, r.inOrder(result.root))
		}
		result.Runs, result.Saved = r.inOrder(result.root), r.saveOnFailure
		stale := slices.IndexFunc(result.Runs, Run.stale)
		if stale < 0 || r.halted || slices.ContainsFunc(result.Runs, func(run Run) bool { return !run.repeatable() }) {
			return nil
		}
		if round == mostRounds {
			run := result.Runs[stale]
			result.Findings = append(result.Findings, run.atFunction(Unsettled.New("the configuration of %s still changes after %d renders", run.Step, round).
				WithHint("look for a setter in it whose value feeds on itself")))
			return nil
		}
	}
}

// judgesAll reports a built-in validator among the validators of root that saw all of it.
func judgesAll(root *tree.Package, run Run) bool {
	isValidator := run.Validator && run.Builtin != nil && run.Builtin.Validator
	return isValidator && !run.Skipped && !run.Unwanted && run.pkg == root && !run.Selective()
}

// withStderr adds to an error the stderr of the functions that were stopped.
func withStderr(err error, runs []Run) error {
	for _, run := range runs {
		if run.ExitCode < 0 && run.Stderr != "" {
			err = fmt.Errorf("%w; the stderr of %s ends with: %s", err, run.Step, finding.Printable(lastLines(run.Stderr)))
		}
	}
	return err
}

func newRenderer(root *tree.Package, options Options) (r *renderer, faults []finding.Finding) {
	r = &renderer{Options: options, steps: map[*tree.Package][]*Step{}}
	for _, pkg := range root.All() {
		steps, found := readKptfile(pkg, options)
		r.steps[pkg] = steps
		faults = append(faults, found...)
	}
	for _, kptfile := range root.Kptfile.Resources {
		r.topDown = strings.EqualFold(document.Text(kptfile.Annotation(kptfilev1.BFSRenderAnnotation)), "true")
		r.saveOnFailure = strings.EqualFold(document.Text(kptfile.Annotation(kptfilev1.SaveOnRenderFailureAnnotation)), "true")
	}
	return r, faults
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
	r.mu.Lock()
	unfinished := r.unfinished[pkg] || slices.ContainsFunc(pkg.Subpackages, func(sub *tree.Package) bool { return r.unfinished[sub] })
	r.mu.Unlock()
	var runs []Run
	for _, step := range r.steps[pkg] {
		if ctx.Err() != nil || r.halted {
			break
		}
		run, err := r.run(ctx, step, unfinished)
		if err != nil {
			return err
		}
		runs = append(runs, run)
		unfinished = unfinished || run.unfinished()
		if r.saveOnFailure && finding.Failed(run.Findings) {
			r.halted = true
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs[pkg], r.unfinished[pkg] = runs, unfinished
	for _, sub := range pkg.Subpackages {
		r.unfinished[sub] = unfinished // it matters to those that render after their parent
	}
	return context.Cause(ctx)
}
