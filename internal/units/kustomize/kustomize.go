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
	passedOver, kfDefs := passOver(s), readKfDefs(s)
	isUsed := func(k *kustomize.Kustomization) bool {
		return slices.ContainsFunc(k.Users, func(user *kustomize.Kustomization) bool { return !passedOver[user] })
	}
	// The second round takes what only a cycle, a fixture or an unused component leads to.
	for _, usersAllowed := range []bool{false, true} {
		for _, k := range s.Kustomizations {
			if !s.Claimed(k.Path) && !k.IsComponent() && (usersAllowed || !isUsed(k)) {
				add(k, func() *units.Set {
					return s.Build(k, kustomize.Builder{Unrestricted: s.Unrestricted}, kfDefs.refine(s.Target(function.Unknown, k.Dir), k.Dir))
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

// scriptLiftsRestrictor reports whether kustomizations need the load restrictor off, and a script beside them turns it off.
func scriptLiftsRestrictor(s *units.Survey) bool {
	i := slices.IndexFunc(s.Kustomizations, func(k *kustomize.Kustomization) bool {
		return slices.ContainsFunc(k.Links, func(link kustomize.Link) bool { return s.Graph.ReachesOutside(k, link) })
	})
	return i >= 0 && s.NamedInScripts(s.Kustomizations[i].Path, "LoadRestrictionsNone")
}
