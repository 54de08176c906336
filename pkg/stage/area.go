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
// finishes what a killed run left there. Files should be read only after it.
func Open(ctx context.Context, dir string) (*Area, error) {
	a := &Area{realDirs: map[string]string{}}
	cwd, err := os.Getwd()
	if err == nil {
		a.cwd, err = filepath.EvalSymlinks(cwd)
	}
	if err == nil {
		a.root, err = a.realDir(a.absolute(dir))
	}
	if err == nil {
		err = a.lock(ctx)
	}
	if err == nil {
		err = a.recover()
	}
	if err != nil {
		a.Close()
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	return a, nil
}

// lock shares the folders above the root, and takes the root alone. All runs go from the top
// down, so none can deadlock.
func (a *Area) lock(ctx context.Context) error {
	const retry = 10 * time.Millisecond
	dirs := []string{a.root}
	for dir := a.root; dir != filepath.Dir(dir); dirs = append(dirs, dir) {
		dir = filepath.Dir(dir)
	}
	for i, dir := range slices.Backward(dirs) {
		lock := newLock(dir)
		take := lock.TryRLockContext
		if i == 0 {
			take = lock.TryLockContext
		}
		// Where the file system has no locks, Write still refuses files that changed under it.
		if held, _ := take(ctx, retry); held {
			a.locks = append(a.locks, lock)
		}
	}
	return context.Cause(ctx)
}

// Close lets other runs in.
func (a *Area) Close() {
	for _, lock := range a.locks {
		_ = lock.Close() // the lock ends with the process in any case
	}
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
	if inside, err := filepath.Rel(a.root, target); err != nil || !filepath.IsLocal(inside) {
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
