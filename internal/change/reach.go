package change

import (
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A Reach tells which units the changed files of a repository bear on.
type Reach struct {
	past *repository.Past
	// everything is set if a file has changed that may bear on any unit.
	everything bool
	// folders holds each folder that has a changed file at or below it.
	folders map[string]bool
}

// NewReach returns the reach of all that has changed. configuration names the file of the user's settings, or is "".
func NewReach(past *repository.Past, configuration string) *Reach {
	r := &Reach{past: past, everything: configuration != "" && past.Differs(configuration)}
	r.everything = r.everything || slices.ContainsFunc(past.Changed, func(name string) bool { return path.Base(name) == sourceignore.IgnoreFile })
	r.folders = r.foldersOf(past.Changed)
	return r
}

func (r *Reach) foldersOf(files []string) map[string]bool {
	folders := map[string]bool{}
	for _, name := range files {
		if strings.EqualFold(path.Ext(name), ".md") {
			continue
		}
		for dir := r.past.DirName(path.Dir(name)); !folders[dir] && r.past.RootOf(dir) != nil; dir = r.past.DirName(path.Join(dir, "..")) {
			folders[dir] = true
		}
	}
	return folders
}

// Unchanged reports whether some files are as they were.
func (r *Reach) Unchanged(files []string) bool { return !slices.ContainsFunc(files, r.past.Differs) }

// Spares reports whether the change is sure to leave alone a build of some files in a folder,
// as long as what applies it stays the same.
func (r *Reach) Spares(dir string, files []string) bool {
	return !r.everything && r.Unchanged(files) && !hasFolderIn(r.folders, dir, files) && !r.isBesideChangedBuild(dir)
}

// isBesideChangedBuild reports a plain file in the folder of a kustomization that may have come to need it.
func (r *Reach) isBesideChangedBuild(name string) bool {
	dir := path.Dir(name)
	return r.folders[dir] && !r.past.IsDir(name) &&
		slices.ContainsFunc(kustomization.FileNames(), func(base string) bool { return r.past.Exists(path.Join(dir, base)) })
}

// hasFolderIn reports whether the folder of a unit, or of one of its kustomizations, is among some.
func hasFolderIn(folders map[string]bool, dir string, files []string) bool {
	return folders[dir] || slices.ContainsFunc(files, func(name string) bool { return document.IsKustomizationFile(name) && folders[path.Dir(name)] })
}

// Split returns the pairs that the change reaches, and the rest.
func (r *Reach) Split(pairs []*Pair) (reached, rest []*Pair) {
	// A file that no build lists may yet be read by a function, or be one that a build should list.
	listed := map[string]bool{}
	for _, p := range pairs {
		for _, u := range p.Sides() {
			for _, name := range u.Files {
				listed[name] = listed[name] || u.Name != "" || len(u.Owners) > 0
			}
		}
	}
	unlisted := r.foldersOf(slices.DeleteFunc(slices.Clone(r.past.Changed), func(name string) bool { return listed[name] }))
	for _, p := range pairs {
		if r.everything || p.isRedefined() || !r.Unchanged(p.After.Files) || hasFolderIn(unlisted, p.After.Path, p.After.Files) ||
			r.isBesideChangedBuild(p.After.Path) {
			reached = append(reached, p)
		} else {
			rest = append(rest, p)
		}
	}
	return reached, rest
}

// isRedefined reports whether the finders see a unit otherwise than they did.
func (p *Pair) isRedefined() bool {
	if p.Before == nil || p.After == nil {
		return true
	}
	sameOwner := func(a, b *units.Owner) bool {
		return a.Key == b.Key && slices.EqualFunc(a.Inputs, b.Inputs, document.Equal)
	}
	sameFinding := func(a, b finding.Finding) bool { return a.Message == b.Message && a.Severity == b.Severity }
	return !slices.Equal(p.Before.Files, p.After.Files) || !slices.EqualFunc(p.Before.Owners, p.After.Owners, sameOwner) ||
		!slices.EqualFunc(p.Before.Found, p.After.Found, sameFinding)
}
