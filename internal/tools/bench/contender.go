package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A contender is one way to do a scenario's job.
type contender struct {
	name string
	role role
	// programs are the one to start, then any that it starts in turn.
	programs []string
	// prepare sets up one run in a folder of its own. It is not timed.
	prepare func(w workload, dir string) (trial, error)
	// largest is the last size that a default run can afford; 0 means any.
	largest int
	// missing says what c lacks besides its programs. It may be nil.
	missing func(context.Context) error
}

// upTo returns c, to be left out above a size.
func (c contender) upTo(size int) contender {
	c.largest = size
	return c
}

// A trial is one run, ready to start in the folder that it was prepared in.
type trial struct {
	args  []string
	stdin []byte
	// withStderr puts stderr into the output that is checked.
	withStderr bool
	// check fails unless the run did the whole job.
	check func(stdout []byte) error
}

// A role says whose programs a contender runs, and so where they are found.
type role int

const (
	ours     role = iota // built by make
	peer                 // on PATH, and optional
	baseline             // built from the cmd folder of this package
)

// places are the folders that hold programs.
type places struct{ bin, helpers string }

// locate returns the absolute path of each of c's programs.
func (p places) locate(c contender) ([]string, error) {
	var paths []string
	for _, name := range c.programs {
		path, err := p.find(c.role, name)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// ready says why c cannot be measured here, if it cannot.
func (p places) ready(ctx context.Context, c contender) error {
	if _, err := p.locate(c); err != nil || c.missing == nil {
		return err
	}
	return c.missing(ctx)
}

func (p places) find(r role, name string) (string, error) {
	if r == peer {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("%s is not on PATH", name)
		}
		return path, nil
	}
	dir := p.helpers
	if r == ours {
		dir = p.bin
	}
	path, err := filepath.Abs(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}
	// LookPath adds the extension on Windows.
	if path, err = exec.LookPath(path); err != nil {
		return "", fmt.Errorf("%s is not in %s", name, dir)
	}
	return path, nil
}

// buildHelpers builds the meter and the baselines into dir. Each is a program
// of its own, so that it pays only for the code that it links.
func buildHelpers(ctx context.Context, dir string) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", dir,
		"github.com/krmpipe/krmpipe/internal/tools/bench/cmd/...")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build the baselines: %w\n%s", err, out)
	}
	return nil
}
