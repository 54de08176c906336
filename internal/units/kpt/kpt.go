// Package kpt finds kpt packages, and renders them in memory.
package kpt

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// Finder makes a unit of each package that is no other's subpackage.
type Finder struct {
	Options pipeline.Options

	underPorch bool
}

// Find implements [units.Finder].
func (f Finder) Find(_ context.Context, s *units.Survey) ([]*units.Unit, error) {
	isPackage := map[string]bool{}
	for _, name := range s.Files {
		if path.Base(name) == tree.Kptfile && !s.Claimed(name) {
			isPackage[s.Real(path.Dir(name))] = true
		}
	}
	if len(isPackage) == 0 {
		return nil, nil
	}
	f.underPorch = usesPorch(s)
	var found []*units.Unit
	byDir := map[string]*units.Unit{}
	for _, name := range s.Files {
		dir := outermost(s.Real(path.Dir(name)), isPackage)
		if dir == "" {
			continue
		}
		u := byDir[dir]
		if u == nil {
			u = &units.Unit{Sort: "kpt package", Path: s.DirName(dir)}
			u.Owners = []*units.Owner{{Key: "kpt " + u.Path, Name: "the package " + u.Path, Prunes: true}}
			s.Owners = append(s.Owners, u.Owners...)
			u.Load = func(ctx context.Context) (*units.Set, error) { return f.render(ctx, s, u) }
			byDir[dir], found = u, append(found, u)
		}
		u.Files = append(u.Files, name)
	}
	for _, u := range found {
		u.Files = withoutNamedAndHidden(s, u)
		// A kustomization in a package is built all the same.
		s.Claim(slices.DeleteFunc(slices.Clone(u.Files), document.IsKustomizationFile))
	}
	return s.Join(found), nil
}

// outermost returns the last of the marked folders on the way up from dir, or "".
func outermost(dir string, marked map[string]bool) string {
	found := ""
	for ; ; dir = filepath.Dir(dir) {
		if marked[dir] {
			found = dir
		}
		if dir == filepath.Dir(dir) {
			return found
		}
	}
}

// withoutNamedAndHidden leaves to other finders what .krmignore hides, if the user named it from inside the package.
func withoutNamedAndHidden(s *units.Survey, u *units.Unit) []string {
	inside := slices.DeleteFunc(slices.Clone(s.Named), func(named string) bool {
		below, ok := s.Below(u.Path, named)
		return !ok || below == "."
	})
	if len(inside) == 0 {
		return u.Files
	}
	seen := map[string]bool{}
	for _, file := range tree.Scan(s.FS, u.Path).AllFiles() {
		seen[s.Name(file.Path)] = true
	}
	return slices.DeleteFunc(u.Files, func(name string) bool {
		return !seen[name] && slices.ContainsFunc(inside, func(named string) bool {
			_, ok := s.Below(named, name)
			return ok
		})
	})
}

// read reads a package, less what git ignores. A step's configuration is read all the same.
func read(s *units.Survey, dir string) *tree.Package {
	root := tree.Scan(s.FS, dir)
	var prune func(p *tree.Package)
	prune = func(p *tree.Package) {
		ignored := func(name string) bool { return s.Ignored(name, false) && !s.Ignored(root.Kptfile.Path, false) }
		p.Subpackages = slices.DeleteFunc(p.Subpackages, func(sub *tree.Package) bool { return ignored(sub.Kptfile.Path) })
		p.Files = slices.DeleteFunc(p.Files, func(file *tree.File) bool { return ignored(file.Path) && !configures(s, p, file.Path) })
		for _, sub := range p.Subpackages {
			prune(sub)
		}
	}
	prune(root)
	tree.Each(root.AllFiles(), func(file *tree.File) { s.Fill(dir, file) })
	return root
}

func configures(s *units.Survey, p *tree.Package, name string) bool {
	for _, kptfile := range s.ReadFor(p.Dir, p.Kptfile.Path).Resources {
		for _, list := range document.Fields(document.Get(kptfile.Root, "pipeline")) {
			for _, step := range document.Items(list) {
				if path.Join(p.Dir, document.Text(step, "configPath")) == name {
					return true
				}
			}
		}
	}
	return false
}

func (f Finder) render(ctx context.Context, s *units.Survey, u *units.Unit) (*units.Set, error) {
	root := read(s, u.Path)
	set := &units.Set{Target: s.Target(function.Kpt, u.Path)}
	set.Target.Partial, set.Target.Beside = root.Nested, s.Beside(u.Files)
	set.Target.Rest = s.Rest(u, set.Target.Rest)
	f.Options.Target = set.Target
	result, err := pipeline.Render(ctx, root, f.Options)
	if err != nil {
		return nil, err
	}
	set.Objects, set.Judged, set.Target.Unfinished = result.Resources, result.Judged, result.Unfinished
	set.Target.NamespaceUnknown = f.underPorch && !set.Target.Deployed && leavesNamespaceOpen(set.Objects)
	// What a step missed in its subpackage is judged on the whole package.
	set.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Unless != nil && !root.Nested })
	return set, nil
}
