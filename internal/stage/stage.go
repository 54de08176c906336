// Package stage changes a set of files as one. New contents are staged beside their files,
// and renamed into place only when all are on disk. A journal lets the next run finish, or
// clear, what a killed run left.
package stage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/krmpipe/krmpipe/internal/tree"
)

// A Change is the old and new content of one file.
type Change struct {
	Path string
	// Info is nil if the file does not exist yet.
	Info     fs.FileInfo
	Old, New []byte
	Remove   bool
}

// Write makes all the changes or none. It refuses a file that is read-only, lies outside the
// area, or no longer holds Old. Once renaming has begun, cancelling ctx has no effect.
// An error says in what state the files are.
func (a *Area) Write(ctx context.Context, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	steps, err := a.plan(changes)
	if err == nil {
		err = a.writeJournal(steps)
	}
	if err != nil {
		return fmt.Errorf("%w; no file changed", err)
	}
	madeDirs, err := makeDirs(steps)
	if err == nil {
		err = a.prepare(ctx, steps)
	}
	if err == nil {
		err = a.commitJournal()
	}
	if err != nil {
		tree.Each(steps, (*step).unstage)
		_ = a.dropJournal(stagingJournal) // the next run clears one that stays
	} else if err = each(steps, (*step).apply); err == nil {
		return a.dropJournal(committedJournal)
	} else if undoErr := a.undo(steps); undoErr != nil {
		return fmt.Errorf("%w; the write is unfinished, and the next run takes it up, because it could not be undone: %w", err, undoErr)
	}
	for _, dir := range slices.Backward(madeDirs) {
		_ = os.Remove(dir) // one that someone has filled meanwhile stays
	}
	return fmt.Errorf("%w; no file changed", err)
}

// prepare stages all steps on disk, and then, as late as it can, checks that their files are as they were read.
func (a *Area) prepare(ctx context.Context, steps []*step) error {
	if err := eachUntil(ctx, steps, (*step).stage); err != nil {
		return err
	}
	if err := a.flushStaged(steps); err != nil {
		return err
	}
	return eachUntil(ctx, steps, (*step).verify)
}

// flushStaged puts the journal and the staged files on disk, lest a crash of the machine leave a renamed file empty.
func (a *Area) flushStaged(steps []*step) error {
	names := []string{filepath.Join(a.root, stagingJournal)}
	for _, s := range steps {
		if !s.Remove && !s.discard {
			names = append(names, s.staged)
		}
	}
	if err := flush(names); err != nil {
		return fmt.Errorf("write the changes in %s to disk: %w", a.display(a.root), reason(err))
	}
	return nil
}

// eachUntil is [each], which stops once ctx is cancelled.
func eachUntil(ctx context.Context, steps []*step, do func(*step) error) error {
	err := each(steps, func(s *step) error {
		if ctx.Err() != nil {
			return nil
		}
		return do(s)
	})
	return cmp.Or(context.Cause(ctx), err)
}

// undo takes back the steps that were applied. It is a write of its own, whose journal replaces
// the first in one rename, so that a kill at any point leaves one of the two to be finished.
func (a *Area) undo(steps []*step) error {
	back := make([]*step, len(steps))
	for i, s := range steps {
		back[i] = s.reverse()
	}
	if err := each(back, (*step).stage); err != nil {
		return err
	}
	if err := a.writeJournal(back); err != nil {
		return err
	}
	if err := a.flushStaged(back); err != nil {
		return err
	}
	if err := a.commitJournal(); err != nil {
		return err
	}
	if err := each(back, (*step).apply); err != nil {
		return err
	}
	return a.dropJournal(committedJournal)
}

// each runs do on all steps in parallel, and returns the error of the first that fails.
func each(steps []*step, do func(*step) error) error {
	var mu sync.Mutex
	var failed *step
	var cause error
	// A rename waits for the disk to free the old file, so many files take more workers than there are cores.
	const perWorker, mostWorkers = 32, 32
	tree.EachOn(max(runtime.GOMAXPROCS(0), min(len(steps)/perWorker, mostWorkers)), steps, func(s *step) {
		if err := do(s); err != nil {
			mu.Lock()
			defer mu.Unlock()
			if failed == nil || s.Path < failed.Path {
				failed, cause = s, err
			}
		}
	})
	if failed == nil {
		return nil
	}
	return fmt.Errorf("write %s: %w", failed.Path, reason(cause))
}

// reason strips from the error of a system call the name of our own file, which means nothing to the user.
func reason(err error) error {
	return cmp.Or(errors.Unwrap(err), err)
}

func (a *Area) plan(changes []Change) ([]*step, error) {
	steps, byTarget := make([]*step, 0, len(changes)), map[string]*step{}
	// No leftover of another run can have the name of a file that this one stages.
	run := rand.Uint32()
	for i, change := range changes {
		target, err := a.resolve(change.Path, !change.Remove)
		other := byTarget[target]
		switch {
		case err != nil:
			return nil, fmt.Errorf("write %s: %w", change.Path, err)
		case change.Info != nil && change.Info.Mode().Perm()&0o200 == 0:
			return nil, fmt.Errorf("write %s: the file is read-only", change.Path)
		case other == nil:
			byTarget[target] = &step{Change: change, target: target, staged: stagedPath(target, run, i), like: change.Info}
			steps = append(steps, byTarget[target])
		case other.Remove != change.Remove || !bytes.Equal(other.New, change.New):
			return nil, fmt.Errorf("write %s: it is the same file as %s, which must change in another way", change.Path, other.Path)
		}
	}
	return steps, nil
}

func stagedPath(target string, run uint32, n int) string {
	return filepath.Join(filepath.Dir(target), fmt.Sprintf(".krmpipe-%08x-%d.staged", run, n))
}

// makeDirs creates the folders of new files, and returns those that it made, outermost first.
func makeDirs(steps []*step) (made []string, err error) {
	var ensure func(dir string) error
	ensure = func(dir string) error {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := ensure(filepath.Dir(dir)); err != nil {
			return err
		}
		made = append(made, dir)
		return os.Mkdir(dir, 0o777)
	}
	for _, s := range steps {
		if s.Info != nil {
			continue
		}
		if err := ensure(filepath.Dir(s.target)); err != nil {
			return made, fmt.Errorf("write %s: %w", s.Path, err)
		}
	}
	return made, nil
}
