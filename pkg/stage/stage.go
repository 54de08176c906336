// Package stage changes a set of files as one. New contents are staged beside their files,
// and renamed into place only when all are there. A journal lets the next run finish, or
// clear, what a killed run left.
package stage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/tree"
)

// A Change is the old and new content of one file.
type Change struct {
	Path string
	// Info is nil if the file does not exist yet.
	Info     fs.FileInfo
	Old, New []byte
	Remove   bool
}

// A step is a change with the paths that it really touches.
type step struct {
	Change
	target, staged string
	done           bool
}

// Write makes all the changes or none. It refuses a file that is read-only, lies outside the
// area, or no longer holds Old. Once renaming has begun, cancelling ctx has no effect.
func (a *Area) Write(ctx context.Context, changes []Change) (err error) {
	if len(changes) == 0 {
		return nil
	}
	steps, err := a.plan(changes)
	if err != nil {
		return err
	}
	var madeDirs []string
	defer func() {
		if err != nil {
			err = errors.Join(err, each(steps, (*step).undo))
			for _, dir := range slices.Backward(madeDirs) {
				_ = os.Remove(dir) // one that someone has filled meanwhile stays
			}
		}
		err = errors.Join(err, a.dropJournal())
	}()
	if err := a.writeJournal(steps); err != nil {
		return err
	}
	if madeDirs, err = makeDirs(steps); err != nil {
		return err
	}
	for _, phase := range []func(*step) error{(*step).stage, (*step).verify} {
		err := each(steps, func(s *step) error {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			return phase(s)
		})
		if err != nil {
			return err
		}
	}
	if err := a.commitJournal(); err != nil {
		return err
	}
	return each(steps, (*step).apply)
}

// each runs do on all steps in parallel, and returns the error of the first that fails.
func each(steps []*step, do func(*step) error) error {
	var mu sync.Mutex
	var failed *step
	var cause error
	tree.Each(steps, func(s *step) {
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
	// The error of a system call names the staged file, which means nothing to the user.
	if inner := errors.Unwrap(cause); inner != nil {
		cause = inner
	}
	return fmt.Errorf("write %s: %w", failed.Path, cause)
}

func (a *Area) plan(changes []Change) ([]*step, error) {
	steps, byTarget := make([]*step, 0, len(changes)), map[string]*step{}
	for i, change := range changes {
		target, err := a.resolve(change.Path, !change.Remove)
		other := byTarget[target]
		switch {
		case err != nil:
			return nil, fmt.Errorf("write %s: %w", change.Path, err)
		case change.Info != nil && change.Info.Mode().Perm()&0o200 == 0:
			return nil, fmt.Errorf("write %s: the file is read-only", change.Path)
		case other == nil:
			byTarget[target] = &step{Change: change, target: target, staged: stagedPath(target, i)}
			steps = append(steps, byTarget[target])
		case !bytes.Equal(other.New, change.New):
			return nil, fmt.Errorf("write %s: it is the same file as %s, which must change in another way", change.Path, other.Path)
		}
	}
	return steps, nil
}

func stagedPath(target string, n int) string {
	return filepath.Join(filepath.Dir(target), fmt.Sprintf(".krmpipe-%d.staged", n))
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

func (s *step) stage() error {
	if s.Remove {
		return nil
	}
	return create(s.staged, s.New, s.Info)
}

// create writes a file that must not exist, with the mode and owner of like, if that is not nil.
func create(name string, data []byte, like fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = like.Mode().Perm()
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil && like != nil {
		keepOwner(file, like)
		err = file.Chmod(like.Mode()) // the umask has no say over an existing file
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

func (s *step) verify() error {
	if s.Info == nil {
		if _, err := os.Lstat(s.target); !errors.Is(err, fs.ErrNotExist) {
			return errors.New("a file that was not part of the input is already there")
		}
		return nil
	}
	if now, err := os.ReadFile(s.target); err != nil || !bytes.Equal(now, s.Old) {
		return errors.New("the file was changed by someone else during this run")
	}
	return nil
}

func (s *step) apply() (err error) {
	if s.Remove {
		err = os.Remove(s.target)
	} else {
		err = os.Rename(s.staged, s.target)
	}
	s.done = err == nil
	return err
}

// undo leaves the file as it was, however far the step had come.
func (s *step) undo() error {
	switch {
	case !s.done:
		_ = os.Remove(s.staged) // it may never have been made
		return nil
	case s.Info == nil:
		return os.Remove(s.target)
	}
	if err := create(s.staged, s.Old, s.Info); err != nil {
		return err
	}
	return os.Rename(s.staged, s.target)
}
