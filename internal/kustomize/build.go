package kustomize

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// MaxBases bounds how often one build may enter a base, which can double with each level of overlays.
const MaxBases = 20_000

// A Build is the output of a kustomization, and what was recorded while it was made.
type Build struct {
	// Objects are in the order of their files. Each has its Origin.
	Objects []*document.Resource
	// Matches tells, for each patch target and images entry that ran, whether it found anything.
	Matches []Match
	// Secrets holds the values that were copied out of Secrets into other fields.
	Secrets []string
	// LacksObjects is set if something that makes objects was left out, and LacksSteps if
	// something that may change them was.
	LacksObjects, LacksSteps bool
	// Gaps tells what was left out only once the build ran.
	Gaps []finding.Finding
	// Findings holds what the build's functions report.
	Findings []finding.Finding
}

// Edits holds the text to build in place of some kustomization files.
type Edits map[*Kustomization][]byte

// Build runs kustomize on k, with the load restrictor off. It is safe for concurrent use.
// Its error is an [Unbuildable] or a [Failure].
func (g *Graph) Build(k *Kustomization, edits Edits) (*Build, error) {
	return g.build(k, options{edits: edits})
}

// BuildPartly is [Graph.Build] for a check. It repairs bare strings under patches, runs what is
// [Allowed], leaves out what else cannot be built here, and passes over the steps that fail for want of that.
func (g *Graph) BuildPartly(k *Kustomization) (*Build, error) {
	return g.build(k, partly(k.Closure()))
}

// BuildAround is [Graph.BuildPartly] without the resources that are missing or do not parse. No
// applier builds that, but it shows what would be applied once they are mended.
func (g *Graph) BuildAround(k *Kustomization) (*Build, error) {
	closure := k.Closure()
	o := partly(closure)
	for _, each := range closure {
		if unsound := each.inspect().unsound; unsound != nil {
			o.edits[each] = swapped(o.textOf(each, each.File), unsound)
		}
	}
	return g.build(k, o)
}

func partly(closure []*Kustomization) options {
	o := options{edits: Edits{}, partly: true}
	for _, each := range closure {
		if text := each.inspect().text; text != nil {
			o.edits[each] = text
		}
	}
	return o
}

type options struct {
	edits  Edits
	partly bool
}

// textOf returns what is built for a file, which is the kustomization k unless that is nil.
func (o options) textOf(k *Kustomization, file *tree.File) []byte {
	if text, edited := o.edits[k]; edited {
		return text
	}
	return file.Data
}

func (g *Graph) build(k *Kustomization, o options) (*Build, error) {
	if entered(k, map[*Kustomization]int{}) > MaxBases {
		return nil, failure(k.Resource.Locate(nil, document.OverLimit.New("the build enters bases more often than the limit of %d times", MaxBases)))
	}
	closure := k.Closure()
	for _, each := range closure {
		if i := slices.IndexFunc(each.Links, func(link Link) bool { return link.Leads == ToOutside }); i >= 0 {
			return nil, failure(g.outside(each, each.Links[i]))
		}
	}
	r := g.newRecording(k, closure, o)
	if o.partly && g.maySharePartsOf(k, closure) {
		r.shared = g.sharedBases(k)
	}
	output, err := r.run()
	// To explain a failure takes all that kustomize has read.
	if err != nil && len(r.shared) > 0 {
		r = g.newRecording(k, closure, o)
		output, err = r.run()
	}
	switch {
	case r.refusal != nil:
		return nil, r.refusal
	case err != nil:
		return nil, r.explain(err)
	}
	built := r.finish(output)
	for i, res := range output.Resources() {
		if keyOfOtherType(res.YNode()) != nil {
			return nil, unprintable(built.Objects[i])
		}
	}
	return built, nil
}

// errPanic is the error of a build in which kustomize panicked. What it said may quote input.
var errPanic = errors.New("kustomize panics")

func (r *recording) run() (output resmap.ResMap, err error) {
	installHooks()
	limitCopies()
	defer holdSilence()()
	defer holdSchema(r.closure)()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errPanic, cause)
		}
	}()
	settings := krusty.MakeDefaultOptions()
	settings.LoadRestrictions = types.LoadRestrictionsNone
	return krusty.MakeKustomizer(settings).Run(r.fileSystem(), r.graph.Repository.Real(r.root.Dir))
}

func entered(k *Kustomization, counts map[*Kustomization]int) int {
	if count, ok := counts[k]; ok {
		return count
	}
	counts[k] = 0 // a cycle is kustomize's to report
	count := 1
	for _, link := range k.Links {
		if link.Base != nil {
			count = min(count+entered(link.Base, counts), MaxBases+1)
		}
	}
	counts[k] = count
	return count
}
