package checkwaitfor

import (
	"slices"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/cliutils"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/hooks"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/pulumi"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// appliers tells who may apply the objects. Advice that holds for any other is not given.
type appliers struct {
	pulumi, cliUtils bool
	// mayBeKpt is set if kpt is not ruled out, though nothing may point to it.
	mayBeKpt bool
	hooks    hooks.Appliers
}

func appliersOf(pass *function.Pass) appliers {
	switch pass.Target.Applier {
	case function.Listed:
		return appliers{pulumi: true, cliUtils: true, mayBeKpt: true, hooks: hooks.Appliers{Helm: true, Argo: true}}
	case function.Kpt:
		// A rendered package may be handed to Pulumi or Argo CD, as their annotations then show.
		return appliers{pulumi: true, cliUtils: true, mayBeKpt: true, hooks: hooks.Appliers{Argo: true}}
	case function.Flux:
		return appliers{}
	case function.ArgoCD:
		return appliers{hooks: hooks.Appliers{Argo: true}}
	}
	// Helm's hooks in what kustomize builds are left over from a rendered chart.
	built := slices.ContainsFunc(pass.Resources, func(r *document.Resource) bool { return r.Origin != nil })
	return appliers{
		pulumi: true, cliUtils: slices.ContainsFunc(pass.Resources, cliutils.PointsToKpt), mayBeKpt: true,
		hooks: hooks.Appliers{Helm: !built, Argo: true},
	}
}

// reads reports whether one of the appliers would read an annotation.
func (a appliers) reads(key string) bool {
	return a.pulumi && slices.Contains(pulumi.Keys(), key) || a.mayBeKpt && slices.Contains(cliutils.Keys(), key) ||
		slices.Contains(a.hooks.Keys(), key)
}
