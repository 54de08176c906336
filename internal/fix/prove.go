package fix

import (
	"cmp"
	"context"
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
	// proved counts the rewrites with which it is known to stay the same, or is -1. Rewrites
	// are only ever withdrawn, so an equal count means an equal set.
	proved int
	// tried holds the rewrites of its last trial, and vetoes what the harmful ones would change.
	tried  []*candidate
	vetoes map[*candidate]string
}

// prove declines rewrites until every build is as it was. It goes from the bases up, so that a
// harmful rewrite is found in the smallest build that shows it, and a large one is made only twice.
func (w *rewriter) prove(ctx context.Context) error {
	builds := w.affected()
	levels := byLevel(builds)
	for inspected := false; ; inspected = true {
		for _, level := range levels {
			if err := w.settle(ctx, level); err != nil {
				return err
			}
		}
		if !inspected {
			w.inspect(builds)
		}
		// An overlay may have withdrawn a rewrite that its base was proved with.
		if !slices.ContainsFunc(slices.Concat(levels...), w.unproved) {
			return nil
		}
	}
}

// byLevel sorts builds by how many layers of bases they have, and then by path.
func byLevel(builds map[*kustomize.Kustomization]*build) [][]*build {
	heights := map[*kustomize.Kustomization]int{}
	var height func(k *kustomize.Kustomization) int
	height = func(k *kustomize.Kustomization) int {
		if known, ok := heights[k]; ok {
			return known
		}
		heights[k] = 0 // this also ends a cycle
		for _, link := range k.Links {
			if link.Base != nil {
				heights[k] = max(heights[k], height(link.Base)+1)
			}
		}
		return heights[k]
	}
	var levels [][]*build
	for _, b := range slices.SortedFunc(maps.Values(builds), func(a, b *build) int { return cmp.Compare(a.Path, b.Path) }) {
		level := height(b.Kustomization)
		for len(levels) <= level {
			levels = append(levels, nil)
		}
		levels[level] = append(levels[level], b)
	}
	return levels
}

func (w *rewriter) unproved(b *build) bool { return b.err == nil && len(w.open(b)) != b.proved }

// settle tries the builds side by side, and declines what they veto, until each is proved.
func (w *rewriter) settle(ctx context.Context, builds []*build) error {
	for {
		pending := slices.DeleteFunc(slices.Clone(builds), func(b *build) bool { return !w.unproved(b) })
		if len(pending) == 0 {
			return nil
		}
		tree.Each(pending, func(b *build) {
			if ctx.Err() == nil {
				w.judge(b)
			}
		})
		if err := context.Cause(ctx); err != nil {
			return err
		}
		for _, b := range pending {
			// A verdict counts only if an earlier one has not withdrawn a rewrite that it rests on.
			if slices.ContainsFunc(b.tried, func(c *candidate) bool { return c.declined != "" }) {
				continue
			}
			for c, difference := range b.vetoes {
				c.declined = difference
			}
			b.proved = len(b.tried) - len(b.vetoes)
		}
	}
}

// judge finds the open rewrites that would change a build. Nearly all are harmless, so all are tried at once first.
func (w *rewriter) judge(b *build) {
	b.tried, b.vetoes = w.open(b), map[*candidate]string{}
	var before *kustomize.Build
	before, b.err = w.build(b, nil)
	if b.err == nil && len(b.tried) > 0 {
		w.search(b, before, nil, b.tried)
	}
}

// search vetoes the suspects that make a difference, given the rewrites that are kept, and
// returns those with the harmless suspects added.
func (w *rewriter) search(b *build, before *kustomize.Build, kept, suspects []*candidate) []*candidate {
	all := slices.Concat(kept, suspects)
	difference := w.try(b, before, all)
	switch {
	case difference == "":
		return all
	case len(suspects) == 1:
		b.vetoes[suspects[0]] = difference
		return kept
	}
	kept = w.search(b, before, kept, suspects[:len(suspects)/2])
	return w.search(b, before, kept, suspects[len(suspects)/2:])
}

// try returns what the rewrites would change in a build, or "".
func (w *rewriter) try(b *build, before *kustomize.Build, rewrites []*candidate) string {
	after, err := w.build(b, rewrites)
	if err != nil {
		return fmt.Sprintf("the build of %s would fail: %s", b.Dir, kustomize.Cause(err))
	}
	if difference := kustomize.Difference(before, after); difference != "" {
		return fmt.Sprintf("in the build of %s, %s", b.Dir, difference)
	}
	return ""
}

// build builds b with the given rewrites, and with those that nothing builds without.
func (w *rewriter) build(b *build, rewrites []*candidate) (*kustomize.Build, error) {
	made := map[*candidate]bool{}
	for _, c := range rewrites {
		made[c] = true
	}
	edits := kustomize.Edits{}
	for _, k := range b.closure {
		s := w.sourceOf[k]
		if s == nil {
			continue
		}
		text, err := s.text(func(c *candidate) bool { return c.essential() || made[c] })
		if err != nil {
			return nil, err
		}
		if text != nil {
			edits[k] = text
		}
	}
	return w.graph.Build(b.Kustomization, edits)
}

// affected returns the builds that a rewrite could change.
func (w *rewriter) affected() map[*kustomize.Kustomization]*build {
	builds := map[*kustomize.Kustomization]*build{}
	for _, s := range w.sources {
		if !s.needsProof() {
			continue
		}
		for _, reader := range s.readers {
			for _, user := range reader.Dependents() {
				if builds[user] == nil {
					builds[user] = &build{Kustomization: user, closure: user.Closure(), proved: -1}
				}
			}
		}
	}
	return builds
}

// needsProof is false if kustomize's loader makes the same rewrites before any build, unless a
// generator reads the file's very text.
func (s *source) needsProof() bool {
	return slices.ContainsFunc(s.candidates, func(c *candidate) bool {
		return c.declined == "" && (!c.Neutral || !c.essential() && slices.ContainsFunc(s.readers, (*kustomize.Kustomization).IsReadAsData))
	})
}

// essential reports a rewrite without which nothing builds.
func (c *candidate) essential() bool {
	return c.Field == migrate.BarePatches && c.Finding.Severity == finding.Error
}

// open returns the rewrites that take part in a build and are not declined.
func (w *rewriter) open(b *build) []*candidate {
	var open []*candidate
	seen := map[*source]bool{nil: true}
	for _, k := range b.closure {
		s := w.sourceOf[k]
		if seen[s] {
			continue
		}
		seen[s] = true
		for _, c := range s.candidates {
			if c.declined == "" && !c.essential() {
				open = append(open, c)
			}
		}
	}
	return open
}
