// Package change compares the units of two commits: which of them a change reaches, what the API
// server would refuse of it, and what data a pruning applier would delete.
package change

import (
	"cmp"
	"slices"

	"github.com/krmpipe/krmpipe/internal/units"
)

// A Pair is one unit at the earlier commit and now. One that was added or removed has a nil side.
type Pair struct{ Before, After *units.Unit }

// Unit returns the unit as it is now, or else as it was.
func (p *Pair) Unit() *units.Unit { return cmp.Or(p.After, p.Before) }

// Sides returns those that are not nil.
func (p *Pair) Sides() []*units.Unit {
	return slices.DeleteFunc([]*units.Unit{p.Before, p.After}, func(u *units.Unit) bool { return u == nil })
}

// Pairs finds the earlier self of each unit. The present units come first, in their order.
func Pairs(before, after []*units.Unit) []*Pair {
	pairs := make([]*Pair, len(after))
	for i, u := range after {
		pairs[i] = &Pair{After: u}
	}
	taken := map[*units.Unit]bool{}
	// A unit keeps its owner when its folder moves, and its folder when another owner takes it over.
	for _, keysOf := range []func(*units.Unit) []string{ownersAtPath, ownerKeys, nameAtPath, pathAlone} {
		free := map[string][]*units.Unit{}
		for _, u := range before {
			for _, key := range keysOf(u) {
				if !taken[u] {
					free[key] = append(free[key], u)
				}
			}
		}
		for _, p := range pairs {
			for _, key := range keysOf(p.After) {
				for p.Before == nil && len(free[key]) > 0 {
					if u := free[key][0]; !taken[u] {
						p.Before, taken[u] = u, true
					}
					free[key] = free[key][1:]
				}
			}
		}
	}
	for _, u := range before {
		if !taken[u] {
			pairs = append(pairs, &Pair{Before: u})
		}
	}
	return pairs
}

func ownerKeys(u *units.Unit) []string {
	var keys []string
	for _, o := range u.Owners {
		keys = append(keys, o.Key+"\x00"+o.Cluster)
	}
	return keys
}

func ownersAtPath(u *units.Unit) []string {
	keys := ownerKeys(u)
	for i := range keys {
		keys[i] += "\x00" + u.Path
	}
	return keys
}

func nameAtPath(u *units.Unit) []string { return []string{u.Name + "\x00" + u.Path} }

func pathAlone(u *units.Unit) []string { return []string{u.Path} }

// successor returns the owner of the present unit that an earlier owner has become, or nil.
func (p *Pair) successor(earlier *units.Owner) *units.Owner {
	if p.After == nil {
		return nil
	}
	for _, o := range p.After.Owners {
		if o.Key == earlier.Key && o.Cluster == earlier.Cluster {
			return o
		}
	}
	return nil
}
