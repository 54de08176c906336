// Package check finds the units that some paths are part of, and runs every validator on what
// each would apply. It writes nothing.
package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/kpt/runner"
	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/internal/units/argocd"
	"github.com/krmpipe/krmpipe/internal/units/flux"
	"github.com/krmpipe/krmpipe/internal/units/kpt"
	kustomizeunits "github.com/krmpipe/krmpipe/internal/units/kustomize"
	"github.com/krmpipe/krmpipe/internal/units/plain"
	"github.com/krmpipe/krmpipe/internal/units/stream"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// Options says what to check with.
type Options struct {
	Functions []*function.Function
	Config    *config.Config
	// Runner runs the functions that are not built in, and Helm, as far as it is allowed to.
	Runner runner.Options
	// Fetcher is nil unless remote bases and charts may be fetched.
	Fetcher *kustomize.Fetcher
	// Stream, if not nil, is checked too, as one set of objects.
	Stream []byte
}

// Result is what a check found, and in what.
type Result struct {
	Findings []finding.Finding
	// Units holds those that were checked.
	Units []*units.Unit
}

type checker struct {
	Options
	survey *units.Survey
	known  function.Known
}

// An outcome is what is kept of a unit once it is checked, so that memory holds few sets at a time.
type outcome struct {
	findings []finding.Finding
	matches  []kustomize.Match
}

// Run checks every unit that uses anything at or below the repository's named paths.
func Run(ctx context.Context, r *repository.Repository, options Options) (*Result, error) {
	c := &checker{Options: options, survey: units.NewSurvey(r, options.Config)}
	defer c.survey.ReadAhead()()
	faults, err := c.learnKinds()
	if err != nil {
		return nil, err
	}
	wanted, others, err := c.findUnits(ctx)
	if err != nil {
		return nil, err
	}
	outcomes, err := loadEach(ctx, wanted, func(u *units.Unit, set *units.Set) outcome { return c.judge(ctx, u, set) })
	if err != nil {
		return nil, err
	}
	unmatched, err := unmatchedIn(ctx, wanted, outcomes, others)
	if err != nil {
		return nil, err
	}
	for _, f := range c.survey.Findings {
		if r.IsNamed(f.File) {
			faults = append(faults, f)
		}
	}
	findings := slices.Concat(faults, merge(outcomes), unmatched)
	return &Result{Findings: finding.Sorted(c.Config.Apply(findings)), Units: wanted}, nil
}

// Found is the units of a repository, for a command that does not check them.
type Found struct {
	*units.Survey
	// Units holds those that the named paths are part of.
	Units []*units.Unit
	Known function.Known
}

// Find finds units as a check does.
func Find(ctx context.Context, r *repository.Repository, options Options) (*Found, error) {
	c := &checker{Options: options, survey: units.NewSurvey(r, options.Config)}
	if _, err := c.learnKinds(); err != nil {
		return nil, err
	}
	wanted, _, err := c.findUnits(ctx)
	return &Found{Survey: c.survey, Units: wanted, Known: c.known}, err
}

// findUnits returns the units that the named paths are part of, and the rest of the repository's.
func (c *checker) findUnits(ctx context.Context) (wanted, others []*units.Unit, err error) {
	steps := pipeline.Options{Builtins: c.Functions, Prefixes: c.Config.ImagePrefixes, Known: c.known, Runner: c.Runner, SkipUnasked: true}
	c.survey.Graph.Allow(kustomize.Allowed{Context: ctx, Steps: steps, Fetcher: c.Fetcher})
	c.survey.DropRenderedCharts()
	for _, finder := range []units.Finder{
		flux.Finder{},
		argocd.Finder{},
		kpt.Finder{Options: steps},
		kustomizeunits.Finder{},
		plain.Finder{},
		stream.Finder{Data: c.Stream},
	} {
		found, err := finder.Find(ctx, c.survey)
		if err != nil {
			return nil, nil, err
		}
		for _, u := range found {
			if c.survey.Wants(u) {
				wanted = append(wanted, u)
			} else {
				others = append(others, u)
			}
		}
	}
	return wanted, others, nil
}

// loadEach loads units on all cores, and returns what keep makes of each.
func loadEach(ctx context.Context, all []*units.Unit, keep func(*units.Unit, *units.Set) outcome) ([]outcome, error) {
	outcomes, errs := make([]outcome, len(all)), make([]error, len(all))
	// The largest go first, so that no core is left alone with one at the end.
	order := units.Indexes(len(all))
	slices.SortStableFunc(order, func(a, b int) int { return len(all[b].Files) - len(all[a].Files) })
	tree.Each(order, func(i int) {
		if ctx.Err() != nil {
			return
		}
		var set *units.Set
		set, errs[i] = all[i].Load(ctx)
		if errs[i] == nil {
			outcomes[i] = keep(all[i], set)
		}
	})
	return outcomes, cmp.Or(context.Cause(ctx), cmp.Or(errs...))
}

// judge runs every validator on a set that has not run on it yet.
func (c *checker) judge(ctx context.Context, u *units.Unit, set *units.Set) outcome {
	in := function.Input{Resources: set.Objects, Target: set.Target, Known: c.known}
	in.Known.CRDs = set.CRDs
	if in.Target.Beside == nil {
		in.Target.Beside = c.survey.Beside(u.Files)
	}
	in.Target.Rest = c.survey.Rest(u, in.Target.Rest)
	in.Shared = in.NewIndex()
	found := slices.Clone(set.BuildFindings)
	for _, f := range c.Functions {
		if f.Validator && !set.Failed && !slices.Contains(set.Judged, f) {
			found = append(found, f.Apply(ctx, in).Findings...)
		}
	}
	for _, r := range set.Objects {
		found = append(found, c.Config.CheckIgnores(r)...)
	}
	found = c.survey.Graph.AtHome(found)
	for i, f := range found {
		found[i] = f.Hiding(set.Secrets)
	}
	return outcome{finding.Sorted(append(inBuild(u, found), set.Findings...)), set.Matches}
}

// inBuild names the unit's build in some findings, and returns them.
func inBuild(u *units.Unit, findings []finding.Finding) []finding.Finding {
	for i := range findings {
		if u.Name != "" {
			findings[i].Builds = []string{u.Name}
		}
	}
	return findings
}
