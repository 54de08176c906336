package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/krmpipe/krmpipe/internal/change"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Since checks the units that have changed since an earlier commit, and returns the findings that are new.
//
// It first lets the finders spare all that no changed file is part of. That settles most changes.
// If it finds anything, or the change may bear on what was spared, all is found again in full.
func Since(ctx context.Context, past *repository.Past, r *repository.Repository, options Options) (*Result, error) {
	if len(past.Changed)+len(past.Unread) == 0 {
		return &Result{}, nil
	}
	var result *Result
	for sparing, settled := true, false; !settled; sparing = false {
		c, err := compare(ctx, past, r, options, sparing)
		if err == nil {
			result, settled, err = c.check(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

// A verdict is what is kept of a pair once both its sides are checked.
type verdict struct {
	change.Holdings
	before, after outcome
	// names holds the words that lead to the further units that the change may bear on.
	names []string
}

// check reports false if the answer may depend on what was spared.
func (c *Comparison) check(ctx context.Context) (result *Result, settled bool, err error) {
	if slices.ContainsFunc(c.Reached, isSpared) {
		return nil, false, nil
	}
	verdicts, err := c.judgeEach(ctx, c.Reached)
	if err != nil {
		return nil, false, err
	}
	names := namesIn(verdicts)
	// Flux's references are checked across a cluster, and a build may give any name to an object.
	unsure := slices.ContainsFunc(c.rest, func(p *change.Pair) bool { return isSpared(p) && len(p.After.Owners) > 0 })
	further := c.takeFromRest(func(p *change.Pair) bool { return c.Wants(p) && c.mentions(p.After, names) })
	if unsure && len(names) > 0 || slices.ContainsFunc(further, isSpared) {
		return nil, false, nil
	}
	more, err := c.judgeEach(ctx, further)
	if err != nil {
		return nil, false, err
	}
	result, err = c.conclude(ctx, append(verdicts, more...))
	if err != nil {
		return nil, false, err
	}
	return result, !unsure || !slices.ContainsFunc(result.Findings, isFault), nil
}

func isSpared(p *change.Pair) bool {
	return slices.ContainsFunc(p.Sides(), func(u *units.Unit) bool { return u.Spared })
}

func isFault(f finding.Finding) bool { return f.Gap.What == "" }

func namesIn(verdicts []verdict) []string {
	var names []string
	for _, v := range verdicts {
		names = append(names, v.names...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// takeFromRest returns the pairs that were not reached and that fit, and no longer counts them among those.
func (c *Comparison) takeFromRest(fits func(*change.Pair) bool) []*change.Pair {
	var taken []*change.Pair
	c.rest = slices.DeleteFunc(c.rest, func(p *change.Pair) bool {
		ok := fits(p)
		if ok {
			taken = append(taken, p)
		}
		return ok
	})
	return taken
}

func (c *Comparison) mentions(u *units.Unit, names []string) bool {
	// Past this many, the search costs more than the check that it saves.
	const most = 200
	return len(names) > most || slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(u.Files, func(file string) bool { return c.after.survey.Mentions(file, name) })
	})
}

// judgeEach checks both sides of some pairs, on all cores.
func (c *Comparison) judgeEach(ctx context.Context, pairs []*change.Pair) ([]verdict, error) {
	verdicts, errs := make([]verdict, len(pairs)), make([]error, len(pairs))
	tree.Each(units.Indexes(len(pairs)), func(i int) {
		var u change.Update
		if u, errs[i] = c.Load(ctx, pairs[i]); errs[i] == nil {
			verdicts[i] = c.judge(ctx, u)
		}
	})
	return verdicts, cmp.Or(errs...)
}

func (c *Comparison) judge(ctx context.Context, u change.Update) (v verdict) {
	if u.Before != nil {
		v.before = c.before.judge(ctx, u.Before, u.Was.Set)
		u.Was.Reject(v.before.findings)
	}
	if u.After != nil {
		set := *u.Is.Set
		set.BuildFindings, set.Target.Earlier = slices.Concat(set.BuildFindings, u.Refusals()), u.Earlier
		v.after = c.after.judge(ctx, u.After, &set)
	}
	v.Holdings, v.names = u.Holdings(), change.Names(u.Was, u.Is)
	return v
}
