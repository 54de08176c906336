package repository

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/krmpipe/krmpipe/internal/history"
	"github.com/krmpipe/krmpipe/internal/tree"
)

// A comparison finds what differs between a commit and the disk.
type comparison struct {
	*Repository
	histories []*history.History
	// entries holds what the commit has where the disk has something else, as an overlay takes it.
	entries map[string]*entry
	// changed holds those of the entries that are no folder on at least one side.
	changed []string
	unread  []string
	// fault is the first error in reading an entry.
	fault atomic.Pointer[error]
}

// A workTree is the repository, or one of its submodules, in a comparison.
type workTree struct {
	*comparison
	git     *Git
	history *history.History
}

func (c *comparison) open(git *Git) (workTree, error) {
	h, err := history.Open(git.dir, git.common)
	if err == nil {
		c.histories = append(c.histories, h)
	}
	return workTree{c, git, h}, err
}

func (w workTree) compareCommit(commit plumbing.Hash) error {
	top, err := w.history.TreeOf(commit)
	if err != nil {
		return err
	}
	return w.compareFolder(".", top, true)
}

// compareFolder compares a folder, given from the top. The commit has none if was is zero.
func (w workTree) compareFolder(dir string, was plumbing.Hash, onDisk bool) (err error) {
	var before []object.TreeEntry
	if !was.IsZero() {
		if before, err = w.history.Entries(was); err != nil {
			return w.unreadable(w.onDisk(dir), err)
		}
	}
	now := map[string]fs.DirEntry{}
	if onDisk {
		listed, _ := w.FS.ReadDir(w.onDisk(dir)) // the listing of the repository tells of one that cannot be read
		for _, each := range listed {
			now[each.Name()] = each
		}
	}
	delete(now, ".git")
	for _, old := range before {
		// git checks out no such name.
		if !filepath.IsLocal(old.Name) || old.Name != filepath.Base(old.Name) || old.Name == "." || old.Name == ".git" {
			continue
		}
		if err := w.compare(path.Join(dir, old.Name), old, now[old.Name]); err != nil {
			return err
		}
		delete(now, old.Name)
	}
	for base, added := range now {
		w.noteAdded(path.Join(dir, base), added.IsDir())
	}
	return nil
}

func (w workTree) onDisk(name string) string { return filepath.Join(w.git.top, name) }

// note records what the commit has at a path, which is nothing if was is nil.
func (w workTree) note(name string, was *entry) {
	w.entries[w.onDisk(name)], w.changed = was, append(w.changed, w.relative(w.onDisk(name)))
}

// noteAdded passes over what git ignores, unless the user named it.
func (w workTree) noteAdded(name string, isDir bool) {
	if w.git.ignores(name, isDir) && !slices.ContainsFunc(w.Named, func(named string) bool {
		inside, _ := w.Below(w.git.top, named)
		_, holds := w.Below(w.onDisk(name), named)
		_, within := w.Below(named, w.onDisk(name))
		return holds || within && w.git.ignores(inside, true)
	}) {
		return
	}
	if !isDir {
		w.note(name, nil)
		return
	}
	w.entries[w.onDisk(name)] = nil
	_ = w.compareFolder(name, plumbing.ZeroHash, true) // it reads nothing from git
}

// compare compares one path of the commit with what is there now, which may be nil.
func (w workTree) compare(name string, old object.TreeEntry, now fs.DirEntry) error {
	isDir := now != nil && now.IsDir()
	switch {
	case now == nil && w.git.index().leftOut(name):
		return nil
	case old.Mode == filemode.Submodule && isDir:
		w.compareSubmodule(name, old.Hash)
	case old.Mode == filemode.Submodule:
		w.note(name, newEntry(name, fs.ModeDir|0o777, nil))
	case old.Mode == filemode.Dir && isDir:
		return w.compareFolder(name, old.Hash, true)
	case old.Mode == filemode.Dir:
		return w.noteRemovedFolder(name, old.Hash, now != nil)
	case now == nil || !w.isSame(name, old, now):
		w.note(name, w.entryOf(name, old))
		if isDir {
			return w.compareFolder(name, plumbing.ZeroHash, true)
		}
	}
	return nil
}

func (w workTree) noteRemovedFolder(name string, was plumbing.Hash, replaced bool) error {
	known := len(w.entries)
	err := w.compareFolder(name, was, false)
	switch folder := newEntry(name, fs.ModeDir|0o777, nil); {
	case replaced:
		w.note(name, folder)
	case len(w.entries) > known: // otherwise a sparse checkout leaves all of it out
		w.entries[w.onDisk(name)] = folder
	}
	return err
}

// compareSubmodule takes a submodule that is not checked out for unchanged, since both sides lack its files.
func (w workTree) compareSubmodule(name string, was plumbing.Hash) {
	if !w.Exists(filepath.Join(w.onDisk(name), ".git")) {
		return
	}
	inner, err := w.open(openGit(w.onDisk(name)))
	if err == nil {
		err = inner.compareCommit(was)
	}
	if err != nil {
		w.unread = append(w.unread, w.relative(w.onDisk(name)))
	}
}

// isSame reports whether a file or a link is as the commit has it.
func (w workTree) isSame(name string, old object.TreeEntry, now fs.DirEntry) bool {
	info, err := now.Info()
	if err != nil {
		return false
	}
	if mode, _ := filemode.NewFromOSFileMode(info.Mode()); mode != old.Mode && (filepath.Separator == '/' || info.IsDir()) {
		return false
	}
	// The index also knows what a file is before its line endings are converted, or it is decrypted.
	if id, ok := w.git.index().hashOf(name, info); ok {
		return id == old.Hash
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := w.FS.ReadLink(w.onDisk(name))
		return err == nil && plumbing.ComputeHash(plumbing.BlobObject, []byte(filepath.ToSlash(target))) == old.Hash
	}
	data, _, err := tree.ReadBytes(w.FS, w.onDisk(name))
	return err == nil && plumbing.ComputeHash(plumbing.BlobObject, data) == old.Hash
}

// entryOf returns a file or a link of the commit, which is read only if it is asked for.
func (w workTree) entryOf(name string, old object.TreeEntry) *entry {
	noted := func(err error) error {
		if err != nil {
			w.fault.CompareAndSwap(nil, new(w.unreadable(w.onDisk(name), err)))
		}
		return err
	}
	mode, _ := old.Mode.ToOSFileMode()
	return &entry{
		name: old.Name, mode: mode,
		size: sync.OnceValue(func() int64 {
			size, err := w.history.Size(old.Hash)
			_ = noted(err) // reading it fails too
			return size
		}),
		read: func() ([]byte, error) {
			data, err := w.history.Content(old.Hash)
			return data, noted(err)
		},
	}
}
