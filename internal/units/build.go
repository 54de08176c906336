package units

import (
	"errors"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// Build builds a kustomization as far as that can be done here.
func (s *Survey) Build(k *kustomize.Kustomization, builder kustomize.Builder, target function.Target) *Set {
	set := &Set{Target: target}
	for _, each := range k.Closure() {
		faults, broken := each.Faults(builder)
		set.Findings, set.Failed = append(set.Findings, faults...), set.Failed || broken
		if each.Resource != nil {
			set.Findings = append(set.Findings, s.Config.CheckIgnores(each.Resource)...)
		}
	}
	if set.Failed {
		return set
	}
	built, err := s.buildPartly(k)
	set.Failed = err != nil
	if unbuildable, ok := errors.AsType[kustomize.Unbuildable](err); ok {
		set.Findings = append(set.Findings, k.Resource.Locate(nil, unbuildable.Gap(k.Dir)))
	} else if failure, ok := errors.AsType[kustomize.Failure](err); ok {
		set.BuildFindings = s.Graph.AtHome(append([]finding.Finding{failure.Finding}, failure.Others...))
	} else {
		set.Objects, set.Matches, set.Secrets = built.Objects, built.Matches, built.Secrets
		set.Findings, set.BuildFindings = append(set.Findings, built.Gaps...), built.Findings
		set.Target.Partial = target.Partial || built.LacksObjects
		set.Target.Unfinished = target.Unfinished || built.LacksSteps
	}
	return set
}
