package check

import (
	"context"
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/internal/change"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// conclude gathers what is new in the units that the user asked for.
func (c *Comparison) conclude(ctx context.Context, verdicts []verdict) (*Result, error) {
	var holdings []change.Holdings
	for _, v := range verdicts {
		holdings = append(holdings, v.Holdings)
	}
	deletions := change.Deletions(c.past, c.after.survey.Owners, holdings)
	fresh, err := c.newInUnits(ctx, verdicts)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	var outcomes []outcome
	for i, v := range verdicts {
		if c.Wants(v.Pair) {
			outcomes = append(outcomes, outcome{findings: append(fresh[i], inBuild(v.Unit(), deletions[i])...)})
			result.Units = append(result.Units, v.Unit())
		}
	}
	elsewhere, err := c.newElsewhere(ctx, verdicts)
	result.Findings = finding.Sorted(c.after.Config.Apply(slices.Concat(merge(outcomes), elsewhere)))
	return result, err
}

// newInUnits returns the findings of each unit that its earlier self did not have. Neither is one new
// that has moved here from another unit, or that comes with a file that another unit had already.
func (c *Comparison) newInUnits(ctx context.Context, verdicts []verdict) ([][]finding.Finding, error) {
	fresh := make([][]finding.Finding, len(verdicts))
	var old, now []finding.Finding
	for i, v := range verdicts {
		before, after := c.before.Config.Apply(slices.Clone(v.before.findings)), c.after.Config.Apply(slices.Clone(v.after.findings))
		fresh[i], old, now = change.Subtract(after, before), append(old, before...), append(now, after...)
	}
	isTakenOn := func(v verdict, f finding.Finding) bool {
		return isFault(f) && (v.Before == nil || !slices.Contains(v.Before.Files, f.File))
	}
	takenOn := map[string]bool{}
	for i, v := range verdicts {
		for _, f := range fresh[i] {
			takenOn[f.File] = takenOn[f.File] || isTakenOn(v, f)
		}
	}
	var users []*units.Unit
	for _, p := range c.rest {
		if !p.Before.Spared && slices.ContainsFunc(p.Before.Files, func(name string) bool { return takenOn[name] }) {
			users = append(users, p.Before)
		}
	}
	outcomes, err := loadEach(ctx, users, func(u *units.Unit, set *units.Set) outcome { return c.before.judge(ctx, u, set) })
	for _, o := range outcomes {
		unchanged := c.before.Config.Apply(o.findings)
		old, now = append(old, unchanged...), append(now, unchanged...)
	}
	known := change.NewKnown(old, now)
	for i, v := range verdicts {
		fresh[i] = slices.DeleteFunc(fresh[i], func(f finding.Finding) bool { return isTakenOn(v, f) && known.Has(f) })
	}
	return fresh, err
}

// newElsewhere returns the new findings that belong to no one unit.
func (c *Comparison) newElsewhere(ctx context.Context, verdicts []verdict) ([]finding.Finding, error) {
	before, err := c.findingsBeyondUnits(ctx, c.before, verdicts, func(v verdict) (*units.Unit, outcome) { return v.Before, v.before })
	if err != nil {
		return nil, err
	}
	after, err := c.findingsBeyondUnits(ctx, c.after, verdicts, func(v verdict) (*units.Unit, outcome) { return v.After, v.after })
	fresh := change.Subtract(after, before)
	for _, name := range c.past.Unread {
		gap := function.Unchecked("submodule", name, "the earlier commit of the submodule %s is not in this clone, so it is taken to be unchanged", name)
		fresh = append(fresh, gap.WithHint("fetch its history").At(finding.Position{File: name, Line: 1, Column: 1}))
	}
	return fresh, err
}

func (c *Comparison) findingsBeyondUnits(ctx context.Context, side *checker, verdicts []verdict, of func(verdict) (*units.Unit, outcome)) ([]finding.Finding, error) {
	var judged, others []*units.Unit
	var outcomes []outcome
	for _, v := range verdicts {
		if u, o := of(v); u != nil {
			judged, outcomes = append(judged, u), append(outcomes, o)
		}
	}
	for _, p := range c.rest {
		if u, _ := of(verdict{Holdings: change.Holdings{Pair: p}}); !u.Spared {
			others = append(others, u)
		}
	}
	findings, err := unmatchedIn(ctx, judged, outcomes, others)
	for _, f := range side.survey.Findings {
		if isFault(f) || c.hasChanged(f) {
			findings = append(findings, f)
		}
	}
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return len(f.Builds) == 0 && !side.survey.IsNamed(f.File) })
	return side.Config.Apply(finding.Sorted(findings)), err
}

// hasChanged reports whether a changed file is among those that a gap of the survey tells of.
func (c *Comparison) hasChanged(gap finding.Finding) bool {
	return slices.ContainsFunc(c.past.Changed, func(name string) bool {
		_, inside := c.past.Below(gap.File, name)
		_, inChart := c.past.Below(path.Dir(gap.File), name)
		return inside || inChart && path.Base(gap.File) == "Chart.yaml"
	})
}
