package main

import (
	"context"
	"time"
)

const (
	// fewestRuns is what a contender gets however slow it is.
	fewestRuns = 3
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
}

// An outcome is how one contender did on one workload. With err set, the
// samples mean nothing.
type outcome struct {
	contender
	samples []sample
	err     error
}

// race runs the contenders in turns, so that a change in the machine's load
// falls on all alike. A contender is out after its first failure.
func (r runner) race(ctx context.Context, contenders []contender, w workload) []outcome {
	outcomes := make([]outcome, len(contenders))
	remaining := make([]int, len(contenders))
	for i, c := range contenders {
		first, err := r.measure(ctx, c, w)
		outcomes[i] = outcome{contender: c, err: err}
		if first.wall >= warmUpBelow {
			outcomes[i].samples = []sample{first}
		}
		affordable := int(r.budget / max(first.wall, 1))
		remaining[i] = min(r.runs, max(fewestRuns, affordable)) - len(outcomes[i].samples)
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

// takesTurn spreads a number of turns evenly over the rounds, counted from 0.
func takesTurn(round, rounds, turns int) bool {
	return (round+1)*turns/rounds > round*turns/rounds
}
