// Package kustomize finds the kustomizations that nothing in the repository says how to apply.
package kustomize

import (
	"context"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/function"
)

const sort = "kustomization"

// Finder makes a unit of each kustomization that no other uses. Bases, components and patches count only through those.
type Finder struct{}

// Find implements [units.Finder].
func (Finder) Find(_ context.Context, s *units.Survey) ([]*units.Unit, error) {
	s.Unrestricted = s.Unrestricted || scriptLiftsRestrictor(s)
	var found []*units.Unit
	add := func(k *kustomize.Kustomization, load func() *units.Set) {
		u := &units.Unit{Sort: sort, Name: k.Dir, Path: k.Dir, Files: k.Files(), Load: func(context.Context) (*units.Set, error) { return load(), nil }}
		s.Claim(u.Files)
		found = append(found, u)
	}
	for _, k := range s.Kustomizations {
		if !s.Claimed(k.Path) && len(k.Users) == 0 && isTemplate(s, k) {
			s.PassOverTemplate(k.Path)
			s.Claim([]string{k.Path})
			s.Claim(ownFiles(k))
		}
	}
	// The second round takes what only a cycle, a fixture or an unused component leads to.
	for _, usersAllowed := range []bool{false, true} {
		for _, k := range s.Kustomizations {
			if !s.Claimed(k.Path) && !k.IsComponent() && (usersAllowed || len(k.Users) == 0) {
				add(k, func() *units.Set {
					return s.Build(k, kustomize.Builder{Unrestricted: s.Unrestricted}, s.Target(function.Unknown, k.Dir))
				})
			}
		}
	}
	for _, k := range s.Kustomizations {
		if !s.Claimed(k.Path) {
			add(k, func() *units.Set { return unusedComponent(s, k) })
		}
	}
	return s.Join(found), nil
}

func unusedComponent(s *units.Survey, k *kustomize.Kustomization) *units.Set {
	set := &units.Set{Failed: true}
	for _, each := range k.Closure() {
		faults, _ := each.Faults(kustomize.Builder{Unrestricted: s.Unrestricted})
		set.Findings = append(set.Findings, faults...)
	}
	gap := function.Unchecked("unused component", k.Dir, "no kustomization here uses this component, so what it would build is not checked").
		WithHint("add an overlay that lists it")
	set.Findings = append(set.Findings, k.Resource.Locate(nil, gap))
	return set
}

// isTemplate reports whether a kustomization means nothing until some tool has filled it in.
// One that the user named, or says is deployed, never does.
func isTemplate(s *units.Survey, k *kustomize.Kustomization) bool {
	if slices.Contains(s.Named, k.Path) || s.Config.At(k.Dir).Deployed {
		return false
	}
	return units.IsTemplate(k.File) || slices.ContainsFunc(k.Links, func(link kustomize.Link) bool {
		return link.Leads == kustomize.ToNothing && units.HasDirective(link.Path)
	})
}

// ownFiles returns the files that a kustomization names itself.
func ownFiles(k *kustomize.Kustomization) []string {
	var names []string
	for _, link := range k.Links {
		if link.Leads == kustomize.ToFile {
			names = append(names, link.File)
		}
	}
	return names
}

// scriptLiftsRestrictor reports whether kustomizations need the load restrictor off, and a script beside them turns it off.
func scriptLiftsRestrictor(s *units.Survey) bool {
	i := slices.IndexFunc(s.Kustomizations, func(k *kustomize.Kustomization) bool {
		return slices.ContainsFunc(k.Links, func(link kustomize.Link) bool { return s.Graph.ReachesOutside(k, link) })
	})
	return i >= 0 && s.NamedInScripts(s.Kustomizations[i].Path, "LoadRestrictionsNone")
}
