package main

import (
	"context"
	"errors"
	"os"
	"time"
)

const (
	// A run that takes longer than onceAbove is not repeated, and one longer
	// than twiceAbove is owed one repeat. Any other is owed two.
	onceAbove  = 10 * time.Second
	twiceAbove = 2 * time.Second
	// warmUpBelow is the length of a first run that cold caches could distort.
	// A longer one is kept as a sample, being too dear to throw away.
	warmUpBelow = time.Second
)

// A runner measures contenders.
type runner struct {
	places  places
	scratch string
	runs    int
	budget  time.Duration
	// unlimited overrides each contender's largest size.
	unlimited bool
}

// An outcome is how one contender did on one workload. With err set, the
// samples mean nothing. One that was left out has neither.
type outcome struct {
	contender
	samples []sample
	err     error
}

// runHeat races a scenario's contenders at one size. The runs' files stay until its end,
// because deleting thousands of them would leave the file system busy during the next run.
func (r runner) runHeat(ctx context.Context, s scenario, size int) (h heat, err error) {
	if r.scratch, err = os.MkdirTemp(r.scratch, "heat-"); err != nil {
		return heat{}, err
	}
	h = heat{size, r.race(ctx, s.contenders, s.workload(size), size)}
	return h, errors.Join(ctx.Err(), os.RemoveAll(r.scratch))
}

// race runs the contenders in turns, so that a change in the machine's load
// falls on all alike. A contender is out after its first failure.
func (r runner) race(ctx context.Context, contenders []contender, w workload, size int) []outcome {
	outcomes := make([]outcome, len(contenders))
	remaining := make([]int, len(contenders))
	for i, c := range contenders {
		if c.largest != 0 && size > c.largest && !r.unlimited {
			outcomes[i] = outcome{contender: c}
			continue
		}
		start := time.Now()
		first, err := r.measure(ctx, c, w)
		outcomes[i] = outcome{contender: c, err: err}
		if first.wall >= warmUpBelow {
			outcomes[i].samples = []sample{first}
		}
		remaining[i] = r.runsFor(first.wall, time.Since(start)) - len(outcomes[i].samples)
	}
	for round := range r.runs {
		for i := range outcomes {
			o := &outcomes[i]
			if o.err != nil || !takesTurn(round, r.runs, remaining[i]) {
				continue
			}
			var s sample
			s, o.err = r.measure(ctx, o.contender, w)
			o.samples = append(o.samples, s)
		}
	}
	return outcomes
}

// runsFor says how many samples a contender gets, from its first run's time
// and from what that run cost with its preparation.
func (r runner) runsFor(wall, cost time.Duration) int {
	owed := 3
	switch {
	case wall > onceAbove:
		return 1
	case wall > twiceAbove:
		owed = 2
	}
	return min(r.runs, max(owed, int(r.budget/max(cost, 1))))
}

// takesTurn spreads a number of turns evenly over the rounds, counted from 0.
func takesTurn(round, rounds, turns int) bool {
	return (round+1)*turns/rounds > round*turns/rounds
}
