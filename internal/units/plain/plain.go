// Package plain finds the manifests that no package, kustomization or applier claims.
package plain

import (
	"context"
	"path"
	"slices"
	"sync"

	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// Finder makes a unit of each file, since the files of a folder are often alternatives. Those of
// a folder that the user says is deployed are one unit.
type Finder struct{}

// Find implements [units.Finder].
func (Finder) Find(_ context.Context, s *units.Survey) ([]*units.Unit, error) {
	var names []string
	for _, name := range s.Files {
		stated := s.Config.At(name)
		if !s.Claimed(name) && path.Base(name) != config.Name && (s.IsNamed(name) || stated.Deployed || stated.Together != "") {
			names = append(names, name)
		}
	}
	isSpared := func(name string) bool {
		stated := s.Config.At(name)
		return s.Spares != nil && !stated.Deployed && stated.Together == "" && s.Spares(name, []string{name})
	}
	tree.Each(names, func(name string) {
		if !isSpared(name) {
			s.Read(name)
		}
	})

	folders := newFolders(s, names)
	var found []*units.Unit
	deployed := map[string]*units.Unit{}
	for _, name := range names {
		if isSpared(name) {
			found = append(found, &units.Unit{Sort: "plain file", Path: name, Files: []string{name}, Spared: true})
			continue
		}
		dir, isDeployed := path.Dir(name), s.Config.At(name).Deployed
		if !isDeployed && !isManifest(s, s.Read(name), folders.besideKustomization(dir)) {
			continue
		}
		if u := deployed[dir]; u != nil && isDeployed {
			u.Files = append(u.Files, name)
			continue
		}
		u := &units.Unit{Sort: "plain file", Path: name, Files: []string{name}}
		u.Load = func(context.Context) (*units.Set, error) { return load(s, u, folders), nil }
		if isDeployed {
			u.Sort, deployed[dir] = "plain folder", u
		}
		found = append(found, u)
	}
	return s.Join(found), nil
}

func load(s *units.Survey, u *units.Unit, folders folders) *units.Set {
	dir := path.Dir(u.Path)
	set := &units.Set{Target: s.Target(function.Unknown, u.Path), CRDs: folders.crds[dir]}
	for _, name := range u.Files {
		file := s.Read(name)
		set.Objects, set.Findings = append(set.Objects, file.Resources...), append(set.Findings, file.Findings...)
	}
	if !set.Target.Deployed {
		// Any other file may be applied with this one, and a kustomization may take it up again.
		set.Target.Partial, set.Target.Unfinished = true, folders.besideKustomization(dir)
		set.Target.Rest.Folder = folders.stocks[dir]
		set.Objects = slices.DeleteFunc(set.Objects, configuresTool)
		if forgotten := folders.kustomization[dir]; forgotten != nil {
			set.Findings = append(set.Findings, forgotten()[u.Path]...)
		}
	}
	return set
}

// folders holds what is known of the folders of the files.
type folders struct {
	crds map[string][]*document.Resource
	// kustomization holds, for each folder that has one, the files that it has forgotten.
	kustomization map[string]func() map[string][]finding.Finding
	stocks        map[string]func() *index.Stock
}

func newFolders(s *units.Survey, names []string) folders {
	f := folders{crds: map[string][]*document.Resource{}, kustomization: map[string]func() map[string][]finding.Finding{}, stocks: s.FolderStocks()}
	unclaimed := map[string][]string{}
	for _, name := range s.Files {
		if !s.Claimed(name) {
			unclaimed[path.Dir(name)] = append(unclaimed[path.Dir(name)], name)
		}
	}
	// unlisted counts, by name, the files that kustomizations leave out.
	unlisted := map[string]int{}
	for _, k := range s.Graph.All {
		for _, name := range unclaimed[k.Dir] {
			unlisted[path.Base(name)]++
		}
		f.kustomization[k.Dir] = sync.OnceValue(func() map[string][]finding.Finding { return forgottenIn(s, k, unclaimed[k.Dir], unlisted) })
	}
	for _, name := range names {
		if !s.Mentions(name, "CustomResourceDefinition") {
			continue
		}
		for _, r := range s.Read(name).Resources {
			if r.Kind() == "CustomResourceDefinition" {
				f.crds[path.Dir(name)] = append(f.crds[path.Dir(name)], r)
			}
		}
	}
	return f
}

// besideKustomization reports whether dir is a kustomization's folder or one just below, where patches are kept.
func (f folders) besideKustomization(dir string) bool {
	return f.kustomization[dir] != nil || f.kustomization[path.Join(dir, "..")] != nil
}

// isManifest reports whether a file is meant to be applied as it stands. One that the user named always is.
func isManifest(s *units.Survey, file *tree.File, besideKustomization bool) bool {
	switch {
	case len(file.Resources)+len(file.Findings) == 0:
		return false
	case slices.Contains(s.Named, file.Path), file.Info == nil:
		return true
	case units.IsTemplate(file):
		s.PassOverTemplate(file.Path)
		return false
	case file.Doc == nil:
		return !isOtherYAML(file.Data)
	case besideKustomization && isFragment(file):
		return false
	}
	return len(file.Findings) > 0 || slices.ContainsFunc(file.Resources, func(r *document.Resource) bool { return !configuresTool(r) })
}
