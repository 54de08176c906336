package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/krmpipe/krmpipe/internal/change"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
)

// A Comparison holds the units of a repository at an earlier commit and now.
type Comparison struct {
	// Reached holds the units that the change reaches, whether or not the named paths are part of them.
	Reached []*change.Pair

	rest          []*change.Pair
	past          *repository.Past
	before, after *checker
}

// Compare finds the units of both commits.
func Compare(ctx context.Context, past *repository.Past, r *repository.Repository, options Options) (*Comparison, error) {
	return compare(ctx, past, r, options, false)
}

// compare is [Compare]. With sparing, some units may be [units.Unit.Spared].
func compare(ctx context.Context, past *repository.Past, r *repository.Repository, options Options, sparing bool) (*Comparison, error) {
	earlier := options
	earlier.Config = options.Config.In(past.Repository)
	c := &Comparison{past: past, before: &checker{Options: earlier}, after: &checker{Options: options}}
	repositories := map[*checker]*repository.Repository{c.before: past.Repository, c.after: r}
	tree.Each([]*checker{c.before, c.after}, func(side *checker) { side.survey = units.NewSurvey(repositories[side], side.Config) })

	reach := change.NewReach(past, options.Config.File)
	shared := &units.SharedBuilds{Unchanged: reach.Unchanged, Offering: true}
	c.before.survey.Earlier = true
	found := map[*checker][]*units.Unit{}
	for _, side := range []*checker{c.after, c.before} {
		side.survey.Shared = shared
		if sparing {
			side.survey.Spares = reach.Spares
		}
		faults, err := side.learnKinds()
		// The earlier configuration may name a folder that was never committed.
		if err != nil && side == c.before {
			side.known, err = c.after.known, nil
		}
		if err != nil {
			return nil, err
		}
		wanted, others, err := side.findUnits(ctx)
		if err != nil {
			return nil, err
		}
		found[side], side.survey.Findings, shared.Offering = append(wanted, others...), append(side.survey.Findings, faults...), false
	}
	c.Reached, c.rest = reach.Split(change.Pairs(found[c.before], found[c.after]))
	return c, nil
}

// Wants reports whether the named paths are, or were, part of a unit.
func (c *Comparison) Wants(p *change.Pair) bool {
	return slices.ContainsFunc(p.Sides(), c.after.survey.Wants)
}

// Load makes the objects of both sides of a pair.
func (c *Comparison) Load(ctx context.Context, p *change.Pair) (change.Update, error) {
	var sets [2]*units.Set
	var errs [2]error
	// One large unit is often all that a change reaches.
	tree.Each(units.Indexes(len(sets)), func(i int) {
		if u := [2]*units.Unit{p.Before, p.After}[i]; u != nil && ctx.Err() == nil {
			sets[i], errs[i] = u.Load(ctx)
		}
	})
	if err := cmp.Or(context.Cause(ctx), errs[0], errs[1]); err != nil {
		return change.Update{}, err
	}
	return change.Update{Pair: p, Was: change.NewState(sets[0], c.before.known), Is: change.NewState(sets[1], c.after.known)}, nil
}
