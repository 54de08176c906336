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

	"github.com/krmpipe/krmpipe/internal/tree"
)

// Unfinished returns the folder of a killed write that concerns dir, or "" if there is none.
// It writes nothing in dir. It waits, as Open does, only if it meets a journal.
func Unfinished(ctx context.Context, dir string, tell func(string)) (string, error) {
	a, err := newArea(dir)
	if err != nil {
		return "", fmt.Errorf("open %s: %w", dir, err)
	}
	if len(a.journalDirs(ctx)) == 0 {
		return "", nil
	}
	// The journal may be that of a run which is alive.
	defer a.Close()
	if err := a.lock(ctx, tell); err != nil {
		return "", fmt.Errorf("open %s: %w", dir, err)
	}
	if dirs := a.journalDirs(ctx); len(dirs) > 0 {
		return a.display(dirs[0]), nil
	}
	return "", nil
}

// take locks the area, with no unfinished write left that concerns it.
func (a *Area) take(ctx context.Context, tell func(string)) error {
	if err := a.lock(ctx, tell); err != nil {
		return err
	}
	for _, dir := range a.journalDirs(ctx) {
		other, above := a.within(dir), len(dir) < len(a.root)
		var err error
		if above {
			// Holding our locks while we wait for one further up could deadlock.
			a.Close()
			err = other.lock(ctx, tell)
		}
		if err == nil {
			err = other.recover(a.root, tell)
		}
		if other.Close(); err != nil {
			return err
		}
		if above {
			return a.take(ctx, tell)
		}
	}
	return context.Cause(ctx)
}

// journalDirs returns the folders above the root whose journals name a file in the area,
// and then all at or below the root that have a journal.
func (a *Area) journalDirs(ctx context.Context) (dirs []string) {
	for _, dir := range a.upwards()[1:] {
		committed, _ := a.within(dir).readJournal(committedJournal)
		staging, _ := a.within(dir).readJournal(stagingJournal)
		if slices.ContainsFunc(append(committed, staging...), func(e entry) bool { return a.holds(filepath.Join(dir, e.Target)) }) {
			dirs = append(dirs, dir)
		}
	}
	for queue := []string{a.root}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		entries, _ := os.ReadDir(queue[0]) // reading the files reports a folder that cannot be listed
		found := false
		for _, e := range entries {
			if e.IsDir() && e.Name() != ".git" {
				queue = append(queue, filepath.Join(queue[0], e.Name()))
			}
			found = found || e.Name() == committedJournal || e.Name() == stagingJournal
		}
		if found {
			dirs = append(dirs, queue[0])
		}
	}
	return dirs
}

// recover completes the root's committed journal, and clears what an uncommitted one staged,
// on behalf of a run in the folder start.
func (a *Area) recover(start string, tell func(string)) error {
	for _, journal := range []string{committedJournal, stagingJournal} {
		name := filepath.Join(a.root, journal)
		entries, err := a.trustedEntries(journal, start)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return fmt.Errorf("refuse the journal %s: %w; check the files beside it, and remove it", a.display(name), err)
		}
		for _, e := range entries {
			e.Discard = e.Discard || journal == stagingJournal
			edited, err := replay(e)
			if err != nil {
				return fmt.Errorf("finish the interrupted write of %s: %w", a.display(e.Target), reason(err))
			} else if edited {
				tell(a.display(e.Target) + " was edited after a write was interrupted, and keeps that edit")
			}
		}
		if err := os.Remove(name); err != nil {
			return fmt.Errorf("remove %s: %w", a.display(name), reason(err))
		}
		if journal == committedJournal {
			tell("finished an interrupted write in " + a.display(a.root))
		} else {
			tell("discarded an interrupted write in " + a.display(a.root))
		}
	}
	return nil
}

// trustedEntries returns the entries of a journal with real paths as their targets, if all are sound.
func (a *Area) trustedEntries(journal, start string) ([]entry, error) {
	info, err := os.Lstat(filepath.Join(a.root, journal))
	if err != nil {
		return nil, err
	}
	// In a folder such as /tmp, anyone can put a journal above other people's files.
	if folder, err := os.Stat(start); owner(info) != user() && (err != nil || owner(info) != owner(folder)) {
		return nil, errors.New("it belongs to another user")
	}
	entries, err := a.readJournal(journal)
	for i := 0; i < len(entries) && err == nil; i++ {
		entries[i].Target, err = a.locate(entries[i])
	}
	return entries, err
}

// replay finishes one entry, unless its file was edited since.
func replay(e entry) (edited bool, err error) {
	staged := filepath.Join(filepath.Dir(e.Target), e.Staged)
	info, err := os.Lstat(staged)
	if renamed := !e.Remove && (err != nil || !info.Mode().IsRegular()); e.Discard || renamed {
		return false, removeIfThere(staged)
	}
	now, _, err := tree.ReadBytes(tree.Disk(), e.Target)
	absent := errors.Is(err, fs.ErrNotExist)
	switch {
	case absent && e.Remove:
	case absent && e.Old != nil, !absent && (err != nil || !bytes.Equal(digest(now), e.Old)):
		// An undo that was killed has staged the old content of files that are already new.
		data, _, _ := tree.ReadBytes(tree.Disk(), staged)
		edited = !bytes.Equal(digest(data), e.Old)
	case e.Remove:
		if err := os.Remove(e.Target); err != nil {
			return false, err
		}
	default:
		return false, os.Rename(staged, e.Target)
	}
	return edited, removeIfThere(staged)
}
