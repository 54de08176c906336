package main

import (
	"bytes"
	"fmt"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// checkResources fails unless the output still has each resource of w.
func checkResources(w workload, output []byte) error {
	return checkCount(output, stamp, w.count(stamp))
}

// checkSteps fails unless the output is all of w, with every change made.
func checkSteps(w workload, output []byte, steps ...step) error {
	for _, s := range steps {
		for _, c := range s.changes {
			want := w.count(c.before)
			if want == 0 {
				return fmt.Errorf("the workload has no %q for %s to change", c.before, s.function)
			}
			if err := checkCount(output, c.after, want); err != nil {
				return err
			}
		}
		for _, a := range s.additions {
			want := 0
			for text, times := range a.per {
				want += times * w.count(text)
			}
			if err := checkCount(output, a.text, want); err != nil {
				return err
			}
		}
	}
	return checkResources(w, output)
}

// checkValidated fails unless the output is all of w, with a result that says each resource was checked.
func checkValidated(w workload, output []byte) error {
	if err := checkCount(output, finding.Count(w.count(stamp), "object")+" checked", 1); err != nil {
		return err
	}
	return checkResources(w, output)
}

func checkCount(output []byte, text string, want int) error {
	if got := bytes.Count(output, []byte(text)); got != want {
		return fmt.Errorf("the output has %q %d times, want %d", text, got, want)
	}
	return nil
}
