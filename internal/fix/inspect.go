package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Unverified marks a rewrite that was made on inspection alone.
var Unverified = finding.Rule{ID: "rewrite-unverified", Severity: finding.Warning, Summary: "A field was rewritten on inspection, as not every build could be compared."}

// inspect declines the rewrites that an overlay could notice, where not every overlay was built.
func (w *rewriter) inspect(builds map[*kustomize.Kustomization]*build) {
	unreadable := ""
	if i := slices.IndexFunc(w.graph.All, func(k *kustomize.Kustomization) bool { return k.Resource == nil && len(k.Findings) > 0 }); i >= 0 {
		unreadable = w.graph.All[i].Path + " cannot be read, and may be such an overlay"
	}
	for _, s := range w.sources {
		needsProof := s.needsProof()
		for _, k := range s.readers {
			if !needsProof {
				w.noteOutsiders(s, k)
				continue
			}
			users := k.Dependents()
			if gap, blocked := gapInProof(k, users, builds); gap != "" {
				w.inspectUnproved(s, k, users, gap, blocked)
			} else if !w.repository.InGit(k.Path) {
				w.inspectForUnseen(s, k, "outside a git repository not every overlay can be found")
			} else if unreadable != "" {
				w.inspectForUnseen(s, k, unreadable)
			}
		}
	}
}

// gapInProof returns why the builds of k and its users do not vouch for its rewrites, or "".
// blocked is set if a build may be sound, but needs what is never done here.
func gapInProof(k *kustomize.Kustomization, users []*kustomize.Kustomization, builds map[*kustomize.Kustomization]*build) (gap string, blocked bool) {
	used := false
	for _, user := range users {
		err := builds[user].err
		if _, unbuildable := errors.AsType[kustomize.Unbuildable](err); unbuildable {
			return fmt.Sprintf("%s is not built here, as %v", user.Dir, err), true
		}
		// A component alone has nothing to act on.
		if user.IsComponent() {
			continue
		}
		// An overlay that fails here may build elsewhere, with a file that is not committed.
		if err != nil && gap == "" {
			gap = fmt.Sprintf("%s does not build: %s", user.Dir, kustomize.Cause(err))
		}
		used = true
	}
	if !used && k.IsComponent() {
		gap = "no kustomization that builds uses this component"
	}
	return gap, false
}

// inspectUnproved keeps only the rewrites that are safe by inspection alone.
func (w *rewriter) inspectUnproved(s *source, k *kustomize.Kustomization, users []*kustomize.Kustomization, gap string, blocked bool) {
	around := w.graph.Surroundings(users...)
	for _, c := range s.candidates {
		// A neutral rewrite needs no word where the build is merely broken.
		if c.declined != "" || c.Neutral && !blocked {
			continue
		}
		if risk := c.In(k.Resource).Risk(around); risk != "" {
			c.declined = risk + ", and " + gap
		}
		c.unverified = gap
	}
}

// inspectForUnseen declines what an overlay that was not found could notice, though all builds that were found stay the same.
func (w *rewriter) inspectForUnseen(s *source, k *kustomize.Kustomization, gap string) {
	around := w.graph.Surroundings()
	for _, c := range s.candidates {
		if c.declined != "" {
			continue
		}
		rewrite := c.In(k.Resource)
		risk := rewrite.RiskToOverlays(around)
		if k.IsComponent() { // it acts on other objects in each overlay
			risk = cmp.Or(risk, rewrite.Risk(around))
		}
		if risk != "" {
			c.declined = risk + ", and " + gap
		}
	}
}

// noteOutsiders marks the neutral rewrites of a kustomization that could not have been built.
func (w *rewriter) noteOutsiders(s *source, k *kustomize.Kustomization) {
	if len(s.candidates) == 0 {
		return
	}
	for _, base := range k.Closure() {
		if outsiders := w.graph.Outsiders(base); len(outsiders) > 0 {
			for _, c := range s.candidates {
				c.unverified = fmt.Sprintf("%s is not built here, as %v", k.Dir, outsiders[0].Unbuildable)
			}
			return
		}
	}
}

// inspectDrafts declines what could change a build that Flux or Argo CD makes with additions of its own.
func (w *rewriter) inspectDrafts(ctx context.Context) error {
	if !slices.ContainsFunc(w.sources, (*source).needsProof) {
		return nil
	}
	found, err := check.Find(ctx, w.repository, w.Options.Options)
	if err != nil {
		return err
	}
	byName := map[string]*source{}
	for _, s := range w.sources {
		byName[s.name] = s
	}
	for _, draft := range found.Graph.Drafts {
		gap, around := "its applier adds to the kustomization in "+draft.Dir, found.Graph.Surroundings(draft)
		for _, k := range draft.Closure() {
			s := byName[realName(w.repository, k.Path)]
			if s == nil {
				continue
			}
			if k != draft {
				w.inspectForUnseen(s, k, gap)
				continue
			}
			for _, c := range s.candidates {
				if risk := c.RiskInDraft(draft.Resource, around); risk != "" && c.declined == "" {
					c.declined = risk + ", and " + gap
				}
			}
		}
	}
	return nil
}
