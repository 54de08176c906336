// Package pipeline runs the pipelines of a kpt package in memory.
package pipeline

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/stage"
	"github.com/krmpipe/krmpipe/pkg/tree"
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
	// Builtins run in-process, in place of any image of their name.
	Builtins []*function.Function
}

// A Run is a step and what came of it.
type Run struct {
	*Step
	function.Outcome
	// Package is the folder of the step's Kptfile.
	Package string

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

	root *tree.Package
}

// A node is a package with its steps.
type node struct {
	*tree.Package
	steps    []*Step
	children []*node

	// resources are the package's own and those below it, once it has been rendered.
	resources []*document.Resource
	runs      []Run
}

// Render runs the pipelines of root and its subpackages. An error finding stops no later
// step, so one render shows all that is wrong; a package that cannot be read runs none.
func Render(ctx context.Context, root *tree.Package, options Options) (*Result, error) {
	const mostRounds = 10
	result := &Result{root: root, Findings: root.Faults()}
	top := plan(root, options, &result.Findings)
	for round, ready := 1, !finding.Failed(result.Findings); ready; round++ {
		top.render(ctx)
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		result.Runs, result.Resources = top.allRuns(nil), top.resources
		// A parent often sets values in a subpackage's configuration. kpt leaves those for
		// the next render; going round again makes this one final.
		stale := slices.IndexFunc(result.Runs, Run.stale)
		if stale < 0 {
			break
		}
		if round == mostRounds {
			run := result.Runs[stale]
			result.Findings = append(result.Findings, run.atFunction(Unsettled.New("the configuration of %s still changes after %d renders", run.Step, round).
				WithHint("look for a setter in it whose value feeds on itself")))
			break
		}
	}
	result.dropAnswered()
	for _, run := range result.Runs {
		result.Findings = append(result.Findings, run.Findings...)
	}
	result.Findings = finding.Sorted(result.Findings)
	return result, nil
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

func plan(pkg *tree.Package, options Options, faults *[]finding.Finding) *node {
	steps, found := readSteps(pkg, options.Builtins)
	*faults = append(*faults, found...)
	n := &node{Package: pkg, steps: steps}
	for _, sub := range pkg.Subpackages {
		n.children = append(n.children, plan(sub, options, faults))
	}
	return n
}

// render runs the subpackages, which share no file and so go in parallel, and then the package's own steps.
func (n *node) render(ctx context.Context) {
	tree.Each(n.children, func(child *node) { child.render(ctx) })
	n.resources, n.runs = nil, nil
	for _, file := range n.Files {
		n.resources = append(n.resources, file.Resources...)
	}
	own := len(n.resources)
	for _, child := range n.children {
		n.resources = append(n.resources, child.resources...)
	}
	for _, step := range n.steps {
		if ctx.Err() != nil {
			return
		}
		n.runs = append(n.runs, n.run(step, n.resources[:own]))
	}
}

func (n *node) run(step *Step, own []*document.Resource) Run {
	run := Run{Step: step, Package: n.Dir}
	config, err := step.config(own)
	if fault, ok := errors.AsType[finding.Finding](err); ok {
		run.Findings = []finding.Finding{fault}
		return run
	}
	if config != nil {
		run.config, run.configWas = config, document.Copy(config.Root)
	}
	in := function.Input{Resources: step.selected(n.resources), Config: config}
	in.Partial = n.Nested || len(in.Resources) < len(n.resources)
	switch {
	case step.Builtin == nil:
		run.Findings = []finding.Finding{step.atFunction(NotRun.New("%s is not a built-in function, so it cannot be run", step.Describe()).
			WithHint("render this package with kpt"))}
	case step.Validator && !step.Builtin.Validator:
		in.Resources = document.Scratch(in.Resources)
		fallthrough
	default:
		run.Outcome = step.Builtin.Apply(in)
	}
	return run
}

func (n *node) allRuns(runs []Run) []Run {
	for _, child := range n.children {
		runs = child.allRuns(runs)
	}
	return append(runs, n.runs...)
}

// Changes returns the files that the render changed, in order.
func (r *Result) Changes() ([]stage.Change, error) {
	type job struct {
		*tree.File
		data    []byte
		changed bool
		err     error
	}
	var jobs []*job
	for _, file := range r.root.AllFiles() {
		if file.Doc != nil && file.Doc.Edited() {
			jobs = append(jobs, &job{File: file})
		}
	}
	tree.Each(jobs, func(j *job) { j.data, j.changed, j.err = j.Doc.Bytes() })
	var changes []stage.Change
	for _, j := range jobs {
		if j.err != nil {
			return nil, j.err
		} else if j.changed {
			changes = append(changes, stage.Change{Path: j.Path, Info: j.Info, Old: j.Data, New: j.data})
		}
	}
	return changes, nil
}
