package preview

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/change"
	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/internal/report"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// A Diff is how what is applied has changed.
type Diff struct {
	report.Changes
	// Units holds those that the change reaches.
	Units []*units.Unit
	// Findings holds the errors that keep a unit from being built now, and what is left out of one.
	Findings []finding.Finding
}

// unitDiff is what comes of one pair.
type unitDiff struct {
	changes  []report.ObjectChange
	findings []finding.Finding
	// unbuilt says why the two sides cannot be compared, or is "".
	unbuilt string
	err     error
}

// DiffUnits compares the units that the named paths are part of with their earlier selves.
func DiffUnits(ctx context.Context, past *repository.Past, r *repository.Repository, options check.Options) (*Diff, error) {
	c, err := check.Compare(ctx, past, r, options)
	if err != nil {
		return nil, err
	}
	pairs := slices.DeleteFunc(slices.Clone(c.Reached), func(p *change.Pair) bool { return !c.Wants(p) })
	slices.SortStableFunc(pairs, func(a, b *change.Pair) int { return cmp.Compare(a.Unit().Label(), b.Unit().Label()) })
	results := make([]unitDiff, len(pairs))
	tree.Each(units.Indexes(len(pairs)), func(i int) {
		var u change.Update
		if u, results[i].err = c.Load(ctx, pairs[i]); results[i].err == nil {
			results[i] = compare(u, past.Repository, r)
		}
	})
	d := &Diff{}
	for i, each := range results {
		if each.err != nil {
			return nil, each.err
		} else if each.unbuilt != "" {
			d.Notes = append(d.Notes, pairs[i].Unit().Label()+" "+each.unbuilt)
		}
		d.Objects, d.Findings, d.Units = append(d.Objects, each.changes...), append(d.Findings, each.findings...), append(d.Units, pairs[i].Unit())
	}
	return d, nil
}

func compare(u change.Update, before, after *repository.Repository) (d unitDiff) {
	d.findings = obstacles(u.Unit(), u.Is.Set)
	switch {
	case finding.Failed(d.findings) && len(u.Is.Set.Objects) == 0:
		d.unbuilt = "cannot be built, so it is not compared"
	case finding.Failed(obstacles(u.Unit(), u.Was.Set)) && len(u.Was.Set.Objects) == 0:
		d.unbuilt = "could not be built before, so it is not compared"
	}
	if d.unbuilt != "" {
		return d
	}
	v := veil{secrets: slices.Concat(secretsOf(before, u.Before, u.Was), secretsOf(after, u.After, u.Is))}
	for _, pair := range objectPairs(u) {
		old, now := v.side(u.Was, pair[0]), v.side(u.Is, pair[1])
		if old != nil && now != nil && document.Equal(old.root, now.root) {
			continue
		}
		latest := cmp.Or(now, old)
		d.changes = append(d.changes, report.ObjectChange{
			Unit: u.Unit().Label(), Object: v.hide(nameOf(latest.id)), Origin: latest.id.Kind + " " + cmp.Or(pair[1], pair[0]).WrittenName(),
			Before: v.show(old, nil), After: v.show(now, old), Digest: digestOf(latest),
		})
	}
	return d
}

// objectPairs returns each object with its earlier self, of which either may be nil. It leaves out
// those that are the very same nodes, as most of a build is.
func objectPairs(u change.Update) [][2]*document.Resource {
	earlier := map[index.ID][]*document.Resource{}
	for _, old := range u.Was.Applied() {
		earlier[u.Was.ID(old)] = append(earlier[u.Was.ID(old)], old)
	}
	became := map[*document.Resource]*document.Resource{}
	for old, now := range change.Renamed(u.Was, u.Is) {
		became[now] = old
	}
	var pairs [][2]*document.Resource
	taken := map[*document.Resource]bool{}
	for _, now := range u.Is.Applied() {
		old, id := became[now], u.Is.ID(now)
		if alike := earlier[id]; len(alike) > 0 {
			old, earlier[id] = alike[0], alike[1:]
		}
		if taken[old] = true; old == nil || old.Root != now.Root || u.Was.ID(old) != id {
			pairs = append(pairs, [2]*document.Resource{old, now})
		}
	}
	for _, old := range u.Was.Applied() {
		if !taken[old] {
			pairs = append(pairs, [2]*document.Resource{old, nil})
		}
	}
	return pairs
}

func nameOf(id index.ID) string {
	return id.Kind + " " + strings.TrimPrefix(id.Namespace+"/"+id.Name, "/")
}
