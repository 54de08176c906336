package preview

import (
	"context"
	"fmt"
	"slices"

	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// choose returns the units that the named paths stand for. A check also takes all that use those
// paths, which would here print one base many times.
func choose(found *check.Found) []*units.Unit {
	var chosen []*units.Unit
	seen := map[*units.Unit]bool{}
	for _, named := range found.Named {
		for _, u := range unitsAt(found, named) {
			if !seen[u] {
				chosen, seen[u] = append(chosen, u), true
			}
		}
	}
	return chosen
}

func unitsAt(found *check.Found, named string) []*units.Unit {
	those := func(fit func(*units.Unit) bool) []*units.Unit {
		return slices.DeleteFunc(slices.Clone(found.Units), func(u *units.Unit) bool { return !fit(u) })
	}
	isBelow := func(name string) bool {
		_, below := found.Below(named, name)
		return below
	}
	if own := those(func(u *units.Unit) bool { return u.Path == named || u.Entry == named }); len(own) > 0 {
		return own
	}
	if k := found.Graph.At(named); k != nil && !k.IsComponent() {
		load := func(context.Context) (*units.Set, error) {
			return found.Build(k, kustomize.Builder{Unrestricted: found.Unrestricted}, found.Target(function.Unknown, named)), nil
		}
		return []*units.Unit{{Sort: "kustomization", Name: named, Path: named, Files: k.Files(), Load: load}}
	}
	// A component that nothing uses is a unit, so that it is checked, but it applies nothing.
	applies := func(u *units.Unit) bool {
		return found.Graph.At(u.Path) == nil || !found.Graph.At(u.Path).IsComponent()
	}
	if inside := those(func(u *units.Unit) bool { return isBelow(u.Path) && applies(u) }); len(inside) > 0 {
		return inside
	}
	return those(func(u *units.Unit) bool { return slices.ContainsFunc(u.Files, isBelow) })
}

// withNames returns the units that have one of some labels, or all of them if there is none.
func withNames(all []*units.Unit, names []string) ([]*units.Unit, error) {
	var labels []string
	for _, u := range all {
		labels = append(labels, u.Label())
	}
	for _, name := range names {
		if !slices.Contains(labels, name) && len(labels) > 0 {
			return nil, fmt.Errorf("there is no unit %q; %s", name, finding.Suggest(name, labels))
		}
	}
	return slices.DeleteFunc(all, func(u *units.Unit) bool { return len(names) > 0 && !slices.Contains(names, u.Label()) }), nil
}
