package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// A snapshot holds the content of files by their paths.
type snapshot map[string]string

type snapshotKey struct{}

// longAgo is the Unix time given to each remembered file, so that even a write of the same bytes shows.
const longAgo = 1e9

// read adds the files at and below root, under paths that start with it.
func (s snapshot) read(root string) error {
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(name)
		s[name] = string(data)
		return err
	})
}

func cmdSnapshot(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: snapshot DIR")
	}
	files := ts.Value(snapshotKey{}).(snapshot)
	clear(files)
	ts.Check(files.read(ts.MkAbs(args[0])))
	for name := range files {
		ts.Check(os.Chtimes(name, time.Time{}, time.Unix(longAgo, 0)))
	}
}

func cmdUntouched(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: untouched PATH...")
	}
	before := ts.Value(snapshotKey{}).(snapshot)
	for _, arg := range args {
		root, now := ts.MkAbs(arg), snapshot{}
		ts.Check(now.read(root))
		for name, data := range now {
			info, err := os.Stat(name)
			ts.Check(err)
			if old, ok := before[name]; !ok || old != data || info.ModTime().Unix() != longAgo {
				ts.Fatalf("%s was written", name)
			}
		}
		for name := range before {
			if _, ok := now[name]; !ok && strings.HasPrefix(name, root+string(filepath.Separator)) {
				ts.Fatalf("%s was removed", name)
			}
		}
	}
}
