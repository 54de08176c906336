// Package argocd finds what Argo CD applies. It follows Applications and ApplicationSets from the
// files and builds that nothing else applies, down through the folders that hold further ones.
package argocd

import (
	"context"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
)

const (
	group = "argoproj.io"
	// maxDepth ends a cycle whose Applications change each other's options in every round.
	maxDepth = 32
)

// Finder makes a unit of what each Application takes from this repository.
type Finder struct{}

type finder struct {
	*units.Survey
	// holders tells of each file that was looked at whether it holds Applications.
	holders map[string]bool
	// parts holds those made so far, by their keys.
	parts map[string]*part
	// checkouts holds the sources that are this repository.
	checkouts map[sourceID]*checkout
}

// Find implements [units.Finder].
func (Finder) Find(ctx context.Context, s *units.Survey) ([]*units.Unit, error) {
	mentioning := s.Mentioning(group + "/")
	if len(mentioning) == 0 {
		return nil, nil
	}
	s.Unrestricted = s.Unrestricted || liftsRestrictor(s)
	f := &finder{Survey: s, holders: map[string]bool{}, parts: map[string]*part{}}
	for _, name := range s.Files {
		f.holders[name] = false
	}
	for _, file := range mentioning {
		f.holders[file.Path] = slices.ContainsFunc(file.Resources, isApplication)
		s.UsesArgoCD = s.UsesArgoCD || f.holders[file.Path] || s.Mentions(file.Path, "argocd."+group+"/")
	}
	entries := f.entries(mentioning)
	f.open(ctx, entries)
	f.findCheckouts(entries)
	w := f.walk(ctx, entries)
	if rest := w.withoutEdited(entries); len(rest) < len(entries) {
		w = f.walk(ctx, rest)
	}
	w.report()
	w.recordOwners()
	return s.Join(w.units()), context.Cause(ctx)
}

func isApplication(r *document.Resource) bool {
	return r.Group() == group && (r.Kind() == "Application" || r.Kind() == "ApplicationSet")
}

// holdsApplications reports whether any of the files does.
func (f *finder) holdsApplications(files []string) bool {
	return slices.ContainsFunc(files, func(name string) bool {
		if _, known := f.holders[name]; !known {
			f.holders[name] = f.Mentions(name, group+"/") && slices.ContainsFunc(f.Read(name).Resources, isApplication)
		}
		return f.holders[name]
	})
}

// entries returns the parts with Applications that no kustomization uses. A file that one lists
// counts only as it is built.
func (f *finder) entries(files []*tree.File) []*part {
	var entries []*part
	listed := map[string]bool{}
	for _, k := range f.Graph.All {
		for _, link := range k.Links {
			listed[link.File] = true
		}
	}
	for _, k := range f.Kustomizations {
		if len(k.Users) == 0 && !k.IsComponent() && f.holdsApplications(k.Files()) {
			entries = append(entries, f.kustomizePart(k))
		}
	}
	for _, file := range files {
		if f.holders[file.Path] && !listed[file.Path] {
			whole := slices.DeleteFunc(slices.Clone(file.Resources), isFragment)
			entries = append(entries, &part{path: file.Path, holder: true, loaded: &units.Set{Objects: whole}})
		}
	}
	return entries
}

// isFragment reports whether an object lacks what every Application has, as a patch does.
func isFragment(r *document.Resource) bool {
	spec := document.Get(r.Root, "spec")
	if r.Kind() == "ApplicationSet" {
		return document.Get(spec, "generators") == nil || document.Get(spec, "template", "spec", "destination") == nil
	}
	return document.Get(spec, "destination") == nil
}

// open loads the parts that hold Applications, on all cores.
func (f *finder) open(ctx context.Context, parts []*part) {
	tree.Each(parts, func(p *part) {
		if p.holder && p.loaded == nil && ctx.Err() == nil {
			// Who applies an entry is not known yet, so it may see files that git ignores.
			p.loaded = p.load(f.Survey, kustomize.Builder{Unrestricted: f.Unrestricted})
		}
	})
}
