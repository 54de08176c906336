package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/migrate"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A build is a kustomization whose output must not change.
type build struct {
	*kustomize.Kustomization
	closure []*kustomize.Kustomization
	// err is why it does not build before the fix.
	err error
	// tried counts the rewrites of its last trial, or is -1; difference is what they made.
	tried      int
	difference string
	// before is the output to keep, held only while a difference needs it again.
	before *kustomize.Build
}

func byPath(a, b *kustomize.Kustomization) int { return cmp.Compare(a.Path, b.Path) }

// prove declines rewrites until every build is as it was. Nearly all are harmless, so all are
// tried at once, and only a build that changes is searched for its culprits.
func (f *fixer) prove(ctx context.Context) error {
	builds := f.affected()
	all := slices.SortedFunc(maps.Values(builds), func(a, b *build) int {
		return cmp.Or(cmp.Compare(len(a.closure), len(b.closure)), byPath(a.Kustomization, b.Kustomization))
	})
	for first := true; ; first = false {
		tree.Each(all, func(b *build) {
			// Rewrites are only ever withdrawn, so an equal count means an equal set.
			if open := f.open(b); ctx.Err() == nil && b.err == nil && len(open) != b.tried {
				b.tried, b.difference = len(open), ""
				if b.before == nil {
					b.before, b.err = f.build(b, nil)
				}
				if b.err == nil && len(open) > 0 {
					b.difference = f.try(b, b.before, open)
				}
				if b.difference == "" {
					b.before = nil
				}
			}
		})
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if first {
			f.inspect(builds)
		}
		// The smallest build that changed has the fewest suspects. Those that share none go in the same round.
		settled, searched := true, map[*candidate]bool{}
		for _, b := range all {
			open := f.open(b)
			if b.err != nil || len(open) == b.tried && b.difference == "" {
				continue
			}
			if settled = false; len(open) == b.tried && !slices.ContainsFunc(open, func(c *candidate) bool { return searched[c] }) {
				f.search(b, b.before, nil, open, b.difference)
				for _, c := range open {
					searched[c] = true
				}
			}
		}
		if settled {
			return nil
		}
	}
}

// affected returns the builds that a rewrite could change.
func (f *fixer) affected() map[*kustomize.Kustomization]*build {
	builds := map[*kustomize.Kustomization]*build{}
	for k, candidates := range f.candidates {
		if !slices.ContainsFunc(candidates, f.needsProof) {
			continue
		}
		for _, user := range k.Dependents() {
			if builds[user] == nil {
				builds[user] = &build{Kustomization: user, closure: user.Closure(), tried: -1}
			}
		}
	}
	return builds
}

// needsProof is false for what kustomize's loader rewrites in the same way before any build,
// unless a generator reads the file's very text.
func (f *fixer) needsProof(c *candidate) bool {
	readAsData := slices.ContainsFunc(c.file.Users, func(user *kustomize.Kustomization) bool {
		return slices.ContainsFunc(user.Links, func(l kustomize.Link) bool { return l.Base == c.file && l.File == c.file.Path })
	})
	return c.declined == "" && (!c.Neutral || readAsData && !c.repairs())
}

// repairs reports a rewrite without which nothing builds.
func (c *candidate) repairs() bool {
	return c.Field == migrate.BarePatches && c.Finding.Severity == finding.Error
}

// open returns the rewrites that take part in a build and are not declined.
func (f *fixer) open(b *build) []*candidate {
	var open []*candidate
	for _, k := range b.closure {
		for _, c := range f.candidates[k] {
			if c.declined == "" && !c.repairs() {
				open = append(open, c)
			}
		}
	}
	return open
}

// build builds b with the repairs and the given rewrites.
func (f *fixer) build(b *build, rewrites []*candidate) (*kustomize.Build, error) {
	edits := kustomize.Edits{}
	for _, k := range b.closure {
		text, err := f.text(k, func(c *candidate) bool { return c.repairs() || slices.Contains(rewrites, c) })
		if err != nil {
			return nil, err
		} else if text != nil {
			edits[k] = text
		}
	}
	return f.graph.Build(b.Kustomization, edits)
}

// try returns what the rewrites would change in a build, or "".
func (f *fixer) try(b *build, before *kustomize.Build, rewrites []*candidate) string {
	after, err := f.build(b, rewrites)
	if err != nil {
		return fmt.Sprintf("the build of %s would fail: %s", b.Dir, kustomize.Cause(err))
	}
	if difference := kustomize.Difference(before, after); difference != "" {
		return fmt.Sprintf("in the build of %s, %s", b.Dir, difference)
	}
	return ""
}

// search declines the suspects that make the difference, given the rewrites that are kept,
// and returns those with the harmless suspects added.
func (f *fixer) search(b *build, before *kustomize.Build, kept, suspects []*candidate, difference string) []*candidate {
	if difference == "" {
		return slices.Concat(kept, suspects)
	}
	if len(suspects) == 1 {
		suspects[0].declined = difference
		return kept
	}
	for _, half := range [][]*candidate{suspects[:len(suspects)/2], suspects[len(suspects)/2:]} {
		kept = f.search(b, before, kept, half, f.try(b, before, slices.Concat(kept, half)))
	}
	return kept
}

// inspect deals with rewrites that some build cannot vouch for. One that is broken already has no say.
func (f *fixer) inspect(builds map[*kustomize.Kustomization]*build) {
	for k, candidates := range f.candidates {
		if !slices.ContainsFunc(candidates, f.needsProof) {
			f.noteOutsiders(k)
			continue
		}
		users := k.Dependents()
		gap, vouched := "", false
		for _, user := range users {
			err := builds[user].err
			if _, unbuildable := errors.AsType[kustomize.Unbuildable](err); unbuildable && gap == "" {
				gap = fmt.Sprintf("%s is not built here, as %v", user.Dir, err)
			}
			// A component alone has nothing to act on.
			vouched = vouched || err == nil && !user.IsComponent()
		}
		blocked := gap != ""
		if err := builds[k].err; gap == "" && !vouched && (k.IsComponent() || err == nil) {
			gap = "no kustomization that builds uses this component"
		} else if gap == "" && !vouched {
			gap = fmt.Sprintf("%s does not build: %s", k.Dir, kustomize.Cause(err))
		}
		if gap == "" {
			continue
		}
		around := f.surroundings(users...)
		for _, c := range candidates {
			// A neutral rewrite needs no word where the build is merely broken.
			if c.declined != "" || c.Neutral && !blocked {
				continue
			}
			if doubt := c.Risk(around); doubt != "" {
				c.declined = doubt + ", and " + gap
			}
			c.unverified = gap
		}
	}
}

// noteOutsiders marks the neutral rewrites of a kustomization that could not have been built.
func (f *fixer) noteOutsiders(k *kustomize.Kustomization) {
	if len(f.candidates[k]) == 0 {
		return
	}
	for _, base := range k.Closure() {
		if outsiders := f.graph.Outsiders(base); len(outsiders) > 0 {
			for _, c := range f.candidates[k] {
				c.unverified = fmt.Sprintf("%s is not built here, as %v", k.Dir, outsiders[0].Unbuildable)
			}
			return
		}
	}
}
