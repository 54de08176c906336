package repository

import (
	"bufio"
	"bytes"
	"io/fs"
	"path"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/krmpipe/krmpipe/internal/tree"
)

// A gitIndex is what git last saw of the files that it tracks. Paths are given from the top.
type gitIndex struct {
	entries map[string]*index.Entry
	// tracked holds the files, and each folder above them.
	tracked map[string]bool
	written time.Time
}

// readIndex returns an empty index for one that cannot be read.
func (g *Git) readIndex() *gitIndex {
	x := &gitIndex{entries: map[string]*index.Entry{}, tracked: map[string]bool{}}
	data, info, err := tree.ReadBytes(tree.Disk(), filepath.Join(g.dir, "index"))
	if err != nil {
		return x
	}
	x.written = info.ModTime()
	var decoded index.Index
	// The entries come first, so they are whole even where an extension after them is unknown.
	_ = index.NewDecoder(bufio.NewReader(bytes.NewReader(data))).Decode(&decoded)
	for _, entry := range decoded.Entries {
		// A sparse index has one entry, with a slash at its end, for a folder that is left out.
		x.entries[path.Clean(entry.Name)] = entry
		for name := path.Clean(entry.Name); name != "." && !x.tracked[name]; name = path.Dir(name) {
			x.tracked[name] = true
		}
	}
	return x
}

// hashOf returns the hash of a file, if its size and time show that it is as git last saw it.
// One that was written in the same instant as the index may have changed since.
func (x *gitIndex) hashOf(name string, info fs.FileInfo) (plumbing.Hash, bool) {
	e := x.entries[name]
	if e == nil || e.Stage != 0 || e.IntentToAdd || int64(e.Size) != info.Size() || !e.ModifiedAt.Equal(info.ModTime()) || !e.ModifiedAt.Before(x.written) {
		return plumbing.ZeroHash, false
	}
	return e.Hash, true
}

// leftOut reports whether a sparse checkout leaves a path off the disk.
func (x *gitIndex) leftOut(name string) bool {
	return x.entries[name] != nil && x.entries[name].SkipWorktree
}
