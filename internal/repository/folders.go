package repository

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/tree"
)

// folders is a file system that lists each folder once. Callers must not change a list.
type folders struct {
	tree.FS
	cwd string
	// listed holds the entries of folders, by absolute path.
	listed sync.Map
}

func (f *folders) ReadDir(name string) ([]fs.DirEntry, error) {
	if known, ok := f.listed.Load(absolute(f.cwd, name)); ok {
		return known.([]fs.DirEntry), nil
	}
	entries, err := f.FS.ReadDir(name)
	if err == nil {
		f.listed.Store(absolute(f.cwd, name), entries)
	}
	return entries, err
}

// isLink reports whether an absolute path is a symlink. A list of its folder spares asking the disk.
func (f *folders) isLink(name string) bool {
	if known, ok := f.listed.Load(filepath.Dir(name)); ok {
		entries := known.([]fs.DirEntry)
		byName := func(entry fs.DirEntry, base string) int { return strings.Compare(entry.Name(), base) }
		if i, found := slices.BinarySearchFunc(entries, filepath.Base(name), byName); found {
			return entries[i].Type()&fs.ModeSymlink != 0
		}
	}
	info, err := f.Lstat(name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
