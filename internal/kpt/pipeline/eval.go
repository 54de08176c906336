package pipeline

import (
	"cmp"
	"context"

	kptfilev1 "github.com/kptdev/kpt/api/kptfile/v1"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// NothingSelected is the rule for a [Call] that sees no resource.
var NothingSelected = finding.Rule{ID: "nothing-selected", Severity: finding.Warning, Summary: "The selectors of krmpipe eval take no resource."}

// A Call is one function to run with no Kptfile.
type Call struct {
	// Image names it as a step would.
	Image string
	// Config may be nil.
	Config *document.Resource
	// Match takes all if it is empty, and Exclude nothing.
	Match, Exclude kptfilev1.Selector
}

// Eval runs a call on all the resources at and below root, which need be no package.
func Eval(ctx context.Context, root *tree.Package, call Call, options Options) (*Result, error) {
	// The step is written nowhere, so what is said of it has no place.
	nowhere := &document.Resource{File: &document.File{}, Root: document.NewMap()}
	step := &Step{Package: root.Dir, Image: call.Image, pkg: root, kptfile: nowhere, node: nowhere.Root, given: call.Config}
	step.selectors, step.exclusions = []selector{{Selector: call.Match}}, []selector{{Selector: call.Exclude}}
	step.findBuiltin(options)
	step.Validator = step.Builtin != nil && step.Builtin.Validator

	result := &Result{root: root, Findings: root.Faults(), before: objectsOf(root.Resources())}
	if !finding.Failed(result.Findings) {
		if len(step.selected(root.Resources())) == 0 {
			result.Findings = append(result.Findings, NothingSelected.New("the selectors take no resource, so %s sees none", step).
				WithHint("a resource must fit every --match flag, in the same letter case"))
		}
		r := &renderer{Options: options}
		run, err := r.run(ctx, step, false)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, withStderr(err, []Run{run})
		}
		result.Runs, result.Findings = []Run{run}, append(result.Findings, run.Findings...)
	}
	result.Resources, result.Findings = root.Resources(), finding.Sorted(result.Findings)
	result.Saved = !finding.Failed(result.Findings)
	return result, nil
}

// admit refuses changes that no function may make. In a stream, all resources stay in the stream.
func (s *Step) admit(changes []function.Change) error {
	if s.plugin != nil {
		return nil // kustomize has no files to write
	}
	if files := s.pkg.Files; len(files) == 1 && files[0].Path == finding.Stdin {
		for i, change := range changes {
			if change.Resource == nil {
				changes[i].Index = function.Last
			}
			changes[i].Path = finding.Stdin
		}
	}
	return checkChanges(s.pkg, changes)
}
