package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// A sample is the cost of one run.
type sample struct {
	wall time.Duration
	peak int64 // resident bytes; 0 where the system does not tell
}

// measure prepares one run of c, runs it under the meter and checks its work.
func (r runner) measure(ctx context.Context, c contender, w workload) (sample, error) {
	programs, err := r.places.locate(c)
	if err != nil {
		return sample{}, err
	}
	meter, err := r.places.find(baseline, "meter")
	if err != nil {
		return sample{}, err
	}
	dir, err := os.MkdirTemp(r.scratch, "run-")
	if err != nil {
		return sample{}, err
	}
	t, err := c.prepare(w, dir)
	if err != nil {
		return sample{}, fmt.Errorf("prepare the run: %w", err)
	}
	// A run that puts its own files on disk must not wait for those that were just prepared. Windows has no sync.
	_ = exec.CommandContext(ctx, "sync").Run()

	reading := dir + ".reading"
	cmd := exec.CommandContext(ctx, meter, slices.Concat([]string{reading, programs[0]}, t.args)...)
	var stdout, stderr bytes.Buffer
	stdout.Grow(2 * len(t.stdin)) // Growing it later would hold up the contender.
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, bytes.NewReader(t.stdin), &stdout, &stderr
	if t.withStderr {
		cmd.Stderr = &stdout
	}
	if err := cmd.Run(); err != nil {
		return sample{}, fmt.Errorf("%w\n%s%s", err, tail(stdout.Bytes()), tail(stderr.Bytes()))
	}
	if err := t.check(stdout.Bytes()); err != nil {
		return sample{}, err
	}
	return readSample(reading)
}

func readSample(path string) (sample, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return sample{}, err
	}
	var s sample
	if _, err := fmt.Sscan(string(data), &s.wall, &s.peak); err != nil {
		return sample{}, fmt.Errorf("parse the meter's reading: %w", err)
	}
	return s, nil
}

// tail keeps the end of an output, where the reason for a failure usually is.
func tail(output []byte) []byte {
	return output[max(0, len(output)-1000):]
}
