package main

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestTableHasARowForEachSize(t *testing.T) {
	us, floor, them := contender{name: "us", role: ours}, contender{name: "floor", role: baseline}, contender{name: "them", role: peer}
	took := func(c contender, wall time.Duration, peak int64) outcome {
		return outcome{contender: c, samples: []sample{{wall, peak}}}
	}
	var got strings.Builder
	printTable(&got, []contender{us, floor, them}, []heat{
		{20, []outcome{took(us, time.Second/10, 10e6), took(floor, time.Second/20, 5e6), took(them, 2*time.Second, 30e6)}},
		{1000, []outcome{{contender: us, err: errors.New("lost a resource")}, took(floor, time.Second, 5e6), {contender: them}}},
	})
	const want = `| Resources | us | memory | floor | them | memory |
|--:|--:|--:|--:|--:|--:|
| 20 | 100.0 ms | 10 MB | 50.0 ms (0.50x) | 2.00 s (20.00x) | 30 MB (3.00x) |
| 1,000 | failed | - | 1.00 s | left out | - |
`
	if got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
}

func TestSlowContendersGetFewerRuns(t *testing.T) {
	r := runner{runs: 11, budget: time.Second}
	for wall, want := range map[time.Duration]int{time.Millisecond: 11, time.Second / 5: 5, time.Second: 3, 5 * time.Second: 2, 11 * time.Second: 1} {
		if got := r.runsFor(wall, wall); got != want {
			t.Errorf("a run of %v is made %d times, want %d", wall, got, want)
		}
	}
}

func TestPeerIsLeftOutAboveItsLargestSize(t *testing.T) {
	absent := contender{role: peer, programs: []string{"no-such-peer"}, largest: 20}
	for size, leftOut := range map[int]bool{20: false, 21: true} {
		o := runner{runs: 1}.race(t.Context(), []contender{absent}, nil, size)[0]
		if (o.err == nil) != leftOut || len(o.samples) > 0 {
			t.Errorf("at %d: got %v and error %v, want it left out: %t", size, o.samples, o.err, leftOut)
		}
	}
}
