package stage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// An Area is a folder that this process alone may change, with all below it.
type Area struct {
	root, cwd string
	locks     []*flock.Flock
	// realDirs caches where each folder really is.
	realDirs map[string]string
}

// Open waits until no other run holds dir, a folder above it or one below it, and then
// finishes what killed runs left in any of them. Files should be read only after it.
// It calls tell with a line for the user when it has to wait or to finish something.
func Open(ctx context.Context, dir string, tell func(string)) (*Area, error) {
	a, err := newArea(dir)
	if err == nil {
		err = a.take(ctx, tell)
	}
	if err != nil {
		a.Close()
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	return a, nil
}

// newArea never returns a nil area.
func newArea(dir string) (*Area, error) {
	a := &Area{realDirs: map[string]string{}}
	cwd, err := os.Getwd()
	if err == nil {
		a.cwd, err = filepath.EvalSymlinks(cwd)
	}
	if err == nil {
		a.root, err = a.realDir(a.absolute(dir))
	}
	return a, err
}

// within returns the area, not locked, of another real folder.
func (a *Area) within(dir string) *Area {
	return &Area{root: dir, cwd: a.cwd, realDirs: map[string]string{}}
}

// upwards returns the root and each folder above it.
func (a *Area) upwards() []string {
	dirs := []string{a.root}
	for dir := a.root; dir != filepath.Dir(dir); dirs = append(dirs, dir) {
		dir = filepath.Dir(dir)
	}
	return dirs
}

// lock shares the folders above the root, and takes the root alone. All runs go from the top
// down, so none can deadlock.
func (a *Area) lock(ctx context.Context, tell func(string)) error {
	const retry = 10 * time.Millisecond
	for i, dir := range slices.Backward(a.upwards()) {
		lock := newLock(dir)
		try, wait := lock.TryRLock, lock.TryRLockContext
		if i == 0 {
			try, wait = lock.TryLock, lock.TryLockContext
		}
		// Where the file system has no locks, Write still refuses files that changed under it.
		held, err := try()
		if !held && err == nil && ctx.Err() == nil {
			tell("waiting for another run in " + a.display(dir))
			held, _ = wait(ctx, retry)
		}
		if held {
			a.locks = append(a.locks, lock)
		}
	}
	return context.Cause(ctx)
}

// display returns a real path as the user would write it.
func (a *Area) display(name string) string {
	if relative, err := filepath.Rel(a.cwd, name); err == nil {
		name = relative
	}
	return filepath.ToSlash(name)
}

// holds reports whether a clean, absolute path lies below the root.
func (a *Area) holds(name string) bool {
	inside, err := filepath.Rel(a.root, name)
	return err == nil && inside != "." && filepath.IsLocal(inside)
}

// Close lets other runs in.
func (a *Area) Close() {
	for _, lock := range a.locks {
		_ = lock.Close() // the lock ends with the process in any case
	}
	a.locks = nil
}

func (a *Area) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(a.cwd, name)
}

// resolve returns the real path of a file, which need not exist, if that lies in the area.
// With follow, a symlink stands for its target.
func (a *Area) resolve(name string, follow bool) (string, error) {
	name = a.absolute(name)
	dir, err := a.realDir(filepath.Dir(name))
	if err != nil {
		return "", err
	}
	target := filepath.Join(dir, filepath.Base(name))
	if info, err := os.Lstat(target); follow && err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if target, err = filepath.EvalSymlinks(target); err != nil {
			return "", errors.New("it is a symlink to nothing")
		}
	}
	if !a.holds(target) {
		return "", errors.New("it leads out of the folder that this run may change")
	}
	return target, nil
}

func (a *Area) realDir(dir string) (string, error) {
	if resolved, ok := a.realDirs[dir]; ok {
		return resolved, nil
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		resolved, err = a.realDir(filepath.Dir(dir))
		resolved = filepath.Join(resolved, filepath.Base(dir))
	}
	if err == nil {
		a.realDirs[dir] = resolved
	}
	return resolved, err
}
