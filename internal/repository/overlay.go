package repository

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/krmpipe/krmpipe/internal/tree"
)

// An overlay is a [tree.FS] in which some files, folders and links differ from those of another.
type overlay struct {
	under tree.FS
	cwd   string
	// entries holds what differs, by real path. A nil entry is not there.
	entries map[string]*entry
	// children holds the names of the entries in each folder.
	children map[string][]string
	// resolved caches the answers of EvalSymlinks.
	resolved sync.Map
}

// An entry is a file, a folder or a link of an overlay. A folder holds nothing but further entries.
type entry struct {
	name string
	mode fs.FileMode
	size func() int64
	// read returns a file's content, or a link's target.
	read func() ([]byte, error)
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size() }
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }

func newEntry(name string, mode fs.FileMode, data []byte) *entry {
	return &entry{
		name: filepath.Base(name), mode: mode,
		size: func() int64 { return int64(len(data)) },
		read: func() ([]byte, error) { return data, nil },
	}
}

func newOverlay(under tree.FS, cwd string, entries map[string]*entry) *overlay {
	o := &overlay{under: under, cwd: cwd, entries: entries, children: map[string][]string{}}
	for name := range entries {
		o.children[filepath.Dir(name)] = append(o.children[filepath.Dir(name)], name)
	}
	return o
}

var errLinkLoop = errors.New("too many levels of symbolic links")

func (o *overlay) EvalSymlinks(name string) (string, error) {
	return o.resolve(absolute(o.cwd, name), 0)
}

func (o *overlay) resolve(name string, links int) (string, error) {
	const mostLinks = 40 // as on Linux
	if known, ok := o.resolved.Load(name); ok {
		return known.(string), nil
	} else if name == filepath.Dir(name) {
		return name, nil
	}
	dir, err := o.resolve(filepath.Dir(name), links)
	if err != nil {
		return "", err
	}
	resolved := filepath.Join(dir, filepath.Base(name))
	info, err := o.infoAt(resolved)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if links == mostLinks {
			return "", &fs.PathError{Op: "stat", Path: name, Err: errLinkLoop}
		}
		var target string
		if target, err = o.linkAt(resolved); err == nil {
			resolved, err = o.resolve(absolute(dir, target), links+1)
		}
	}
	if err != nil {
		return "", err
	}
	o.resolved.Store(name, resolved)
	return resolved, nil
}

// infoAt describes what is at a path that has no link among its folders.
func (o *overlay) infoAt(name string) (fs.FileInfo, error) {
	e, differs := o.entries[name]
	switch {
	case e != nil:
		return e, nil
	case differs, o.entries[filepath.Dir(name)] != nil:
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	return o.under.Lstat(name)
}

func (o *overlay) linkAt(name string) (string, error) {
	info, err := o.infoAt(name)
	e, differs := info.(*entry)
	switch {
	case err != nil:
		return "", err
	case !differs:
		return o.under.ReadLink(name)
	case e.mode&fs.ModeSymlink == 0:
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	target, err := e.read()
	return string(target), err
}

// inRealFolder follows the links among the folders of a path, and not the path itself.
func (o *overlay) inRealFolder(name string) (string, error) {
	name = absolute(o.cwd, name)
	dir, err := o.resolve(filepath.Dir(name), 0)
	return filepath.Join(dir, filepath.Base(name)), err
}

func (o *overlay) Lstat(name string) (fs.FileInfo, error) {
	name, err := o.inRealFolder(name)
	if err != nil {
		return nil, err
	}
	return o.infoAt(name)
}

func (o *overlay) ReadLink(name string) (string, error) {
	name, err := o.inRealFolder(name)
	if err != nil {
		return "", err
	}
	return o.linkAt(name)
}

func (o *overlay) Stat(name string) (fs.FileInfo, error) {
	name, err := o.EvalSymlinks(name)
	if err != nil {
		return nil, err
	}
	return o.infoAt(name)
}

func (o *overlay) ReadFile(name string) ([]byte, error) {
	name, err := o.EvalSymlinks(name)
	if err != nil {
		return nil, err
	} else if e := o.entries[name]; e != nil {
		return e.read()
	}
	return o.under.ReadFile(name)
}

func (o *overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := o.EvalSymlinks(name)
	if err != nil {
		return nil, err
	}
	var listed []fs.DirEntry
	if o.entries[dir] == nil {
		listed, err = o.under.ReadDir(dir)
	}
	if len(o.children[dir]) == 0 {
		return listed, err
	}
	listed = slices.DeleteFunc(slices.Clone(listed), func(below fs.DirEntry) bool {
		_, differs := o.entries[filepath.Join(dir, below.Name())]
		return differs
	})
	for _, child := range o.children[dir] {
		if e := o.entries[child]; e != nil {
			listed = append(listed, fs.FileInfoToDirEntry(e))
		}
	}
	slices.SortFunc(listed, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return listed, err
}

func (o *overlay) Open(name string) (fs.File, error) {
	name, err := o.EvalSymlinks(name)
	if err != nil {
		return nil, err
	}
	e := o.entries[name]
	if e == nil {
		return o.under.Open(name)
	}
	data, err := e.read()
	return openEntry{bytes.NewReader(data), e}, err
}

type openEntry struct {
	*bytes.Reader
	info fs.FileInfo
}

func (f openEntry) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f openEntry) Close() error               { return nil }
