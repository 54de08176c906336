// Package repository is the one way in which the commands that find units reach the disk. It reads
// each file once, and reads nothing outside the git repositories of the paths that the user named or,
// where there is none, outside the named folders.
package repository

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Outside is the rule of a file that lies beyond what may be read.
var Outside = finding.Rule{ID: "file-outside", Severity: finding.Error, Summary: "A path leads out of the repository, so it is not read."}

// A Repository holds the files around some paths. It is safe for concurrent use.
//
// It gives each file one name: the path from the working directory, with slashes, and with
// the symlinks among its folders followed.
type Repository struct {
	// Named holds the names of the paths that the user gave.
	Named []string
	// Roots holds the folders that may be read, or the files where only those were named.
	Roots []*Root
	// FS lists folders and describes files. It knows no bounds, so content is read with [Repository.Read].
	FS tree.FS
	// Fetched is the real path of a further folder that may be read, which holds what came over the network, or "".
	Fetched string

	cwd string
	// folders is FS.
	folders *folders
	// overlay lies below FS if this is another state of the repository under. The two share the files that do not differ.
	overlay *overlay
	under   *Repository
	// real caches real paths, files holds a reader for each name, and scripts a list for each root.
	real, files, scripts *sync.Map
}

// A Root is a git repository or, outside of one, a path that the user named.
type Root struct {
	Name string
	// Git is nil if the root is no git repository.
	Git *Git

	real string
	// submodules returns the folders of those that are not checked out now.
	submodules func() []string
}

// Open finds the repositories of the paths, which must exist.
func Open(paths []string) (*Repository, error) {
	cwd, err := os.Getwd()
	if err == nil {
		cwd, err = filepath.EvalSymlinks(cwd)
	}
	if err != nil {
		return nil, fmt.Errorf("find the working directory: %w", err)
	}
	return (&Repository{folders: &folders{FS: tree.Disk(), cwd: cwd}, cwd: cwd, real: &sync.Map{}}).OpenAlso(paths)
}

// OpenAlso returns the repositories of other paths, in the same state as r.
func (r *Repository) OpenAlso(paths []string) (*Repository, error) {
	other := &Repository{FS: r.folders, folders: r.folders, cwd: r.cwd, real: r.real, files: &sync.Map{}, scripts: &sync.Map{}}
	for _, each := range paths {
		if err := other.add(each); err != nil {
			return nil, err
		}
	}
	return other, nil
}

func (r *Repository) add(named string) error {
	info, err := r.FS.Stat(named)
	if _, linkErr := r.FS.ReadLink(named); err != nil && linkErr == nil {
		_, _, err = tree.ReadBytes(r.FS, named)
		return fmt.Errorf("read %s: %s", named, tree.Fault(named, err).Message)
	} else if err != nil {
		return fmt.Errorf("read %s: %w", named, errors.Unwrap(err))
	}
	name := r.Name(named)
	// A link that a pull request adds must not make its target's folder readable.
	git := findGit(filepath.Dir(r.absolute(name)))
	if info.IsDir() {
		name = r.relative(r.Real(named))
		git = findGit(r.Real(named))
	}
	r.Named = append(r.Named, name)
	root := &Root{Name: name, real: r.Real(named)}
	if git != nil {
		root = &Root{Name: r.relative(git.top), Git: git, real: git.top}
	}
	root.submodules = sync.OnceValue(func() []string { return absentSubmodules(root.real) })
	if !slices.ContainsFunc(r.Roots, func(other *Root) bool { return other.Name == root.Name }) {
		r.Roots = append(r.Roots, root)
	}
	return nil
}

// With returns the repository as it would be if some of its files had other content.
func (r *Repository) With(edits map[string][]byte) *Repository {
	entries := map[string]*entry{}
	for name, data := range edits {
		mode := fs.FileMode(0o666)
		if info, err := r.FS.Stat(name); err == nil {
			mode = info.Mode()
		}
		entries[r.Real(name)] = newEntry(name, mode, data)
	}
	return r.overlaid(entries)
}

// overlaid returns the repository with other entries at some real paths.
func (r *Repository) overlaid(entries map[string]*entry) *Repository {
	other := *r
	other.overlay, other.under = newOverlay(r.FS, r.cwd, entries), r
	other.folders = &folders{FS: other.overlay, cwd: r.cwd}
	other.FS, other.real, other.files, other.scripts = other.folders, &sync.Map{}, &sync.Map{}, &sync.Map{}
	return &other
}

func (r *Repository) absolute(name string) string { return absolute(r.cwd, name) }

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func (r *Repository) relative(absolute string) string {
	if name, err := filepath.Rel(r.cwd, absolute); err == nil {
		return filepath.ToSlash(name)
	}
	return filepath.ToSlash(absolute)
}

// Real returns the absolute path of a file, with symlinks followed as far as it exists.
func (r *Repository) Real(name string) string {
	if known, ok := r.real.Load(name); ok {
		return known.(string)
	}
	resolved := r.absolute(name)
	if parent := filepath.Dir(resolved); parent != resolved {
		resolved = filepath.Join(r.Real(parent), filepath.Base(resolved))
	}
	if r.folders.isLink(resolved) {
		if target, err := r.FS.EvalSymlinks(resolved); err == nil {
			resolved = target
		}
	}
	r.real.Store(name, resolved)
	return resolved
}

// Name returns the one name of the file at a path. A symlink to a file keeps its own name,
// since the paths in a linked kustomization start from where the link is.
func (r *Repository) Name(file string) string {
	file = r.absolute(file)
	return r.relative(filepath.Join(r.Real(filepath.Dir(file)), filepath.Base(file)))
}

// DirName returns the one name of a folder.
func (r *Repository) DirName(dir string) string { return r.relative(r.Real(dir)) }

// Exists reports whether a path leads to anything.
func (r *Repository) Exists(name string) bool {
	_, err := r.FS.Stat(name)
	return err == nil
}

// IsDir reports whether a path leads to a folder.
func (r *Repository) IsDir(name string) bool {
	info, err := r.FS.Stat(name)
	return err == nil && info.IsDir()
}

// Below returns the path of a file as seen from dir, and whether it is dir or lies in it. It follows no symlink.
func (r *Repository) Below(dir, name string) (string, bool) {
	dir, name = r.absolute(dir), r.absolute(name)
	if name == dir {
		return ".", true
	}
	inside, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, string(filepath.Separator))+string(filepath.Separator))
	return filepath.ToSlash(inside), ok
}

// IsNamed reports whether a file is at or below a path that the user gave.
func (r *Repository) IsNamed(name string) bool {
	return slices.ContainsFunc(r.Named, func(named string) bool {
		_, ok := r.Below(named, name)
		return ok
	})
}

// RootOf returns the innermost root that a file really lies in, or nil. Git's own folder, where
// CI keeps its token, is part of none.
func (r *Repository) RootOf(name string) *Root {
	var found *Root
	for _, root := range r.Roots {
		inside, ok := r.Below(root.real, r.Real(name))
		if ok && inGitFolder(inside) {
			return nil
		}
		if ok && (found == nil || len(root.real) > len(found.real)) {
			found = root
		}
	}
	return found
}

// InGit reports whether a file lies in a git repository, so that all its users can be found.
func (r *Repository) InGit(name string) bool {
	root := r.RootOf(name)
	return root != nil && root.Git != nil
}

// Readable reports whether a file may be read on behalf of the kustomization in dir, which may
// be "". Where no git repository sets the bounds, that reads its own folder, as kustomize does.
func (r *Repository) Readable(dir, name string) bool {
	if r.RootOf(name) != nil || r.IsFetched(name) {
		return true
	}
	if dir == "" || !r.MayEnter(dir) {
		return false
	}
	inside, ok := r.Below(r.Real(dir), r.Real(name))
	return ok && !inGitFolder(inside)
}

// IsFetched reports whether a file came over the network. The folder in which git keeps a clone's URL did not.
func (r *Repository) IsFetched(name string) bool {
	if r.Fetched == "" {
		return false
	}
	inside, ok := r.Below(r.Fetched, r.Real(name))
	return ok && !inGitFolder(inside)
}

func inGitFolder(name string) bool {
	return slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
}

// MayEnter reports whether a folder may serve as a base. kustomize takes one from anywhere, and
// so does a check outside of git.
func (r *Repository) MayEnter(dir string) bool {
	return r.RootOf(dir) != nil || r.IsFetched(dir) || slices.ContainsFunc(r.Roots, func(root *Root) bool { return root.Git == nil })
}

func (r *Repository) refusal(name string) finding.Finding {
	bounds, hint := r.Bounds()
	return Outside.New("the file leads out of %s, so it is not read", bounds).WithHint("%s", hint).
		At(finding.Position{File: name, Line: 1, Column: 1})
}

// Bounds names what may be read, for a message, and says what to do about a file beyond it.
func (r *Repository) Bounds() (bounds, hint string) {
	if slices.ContainsFunc(r.Roots, func(root *Root) bool { return root.Git == nil }) {
		return "the folders that were named", "name a folder that holds it too, or run git init there"
	}
	return "the repository", "copy the file into the repository, or name its folder too"
}
