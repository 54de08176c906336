package hooks

import (
	"cmp"
	"slices"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

func (c *checker) checkArgoNames(o object) {
	if !c.Argo {
		return
	}
	effect := "so Argo CD never applies the object"
	if _, _, synced := o.argoPlace(); synced || o.hasArgoHook() {
		effect = "which Argo CD passes over"
	}
	c.checkNames(o, argoHook, argoHooks, rules.Hook, effect)
	c.checkNames(o, argoDeletion, argoDeletions, rules.Ignored, "which Argo CD passes over")
	c.checkNumber(o, argoWave)
}

func (c *checker) argoNeed(n live.Need) (f finding.Finding, isLate bool) {
	o, needed := object{n.Waiter}, object{n.Needed}
	if !c.syncs(o, needed) || !argoBefore(o, needed) || !o.holdsItsWave() {
		return f, false
	}
	return rules.HookOrder.New("%s, which Argo CD applies only after it, so a first sync hangs", n).
		WithHint("give %s the same hook, and a sync-wave that is no later", needed), true
}

// holdsItsWave reports whether Argo CD has a health check for the object that fails while a need is not met.
func (o object) holdsItsWave() bool {
	switch kind := kinds.Of(o.Resource); {
	case kind.Kind == "ReplicationController", kind.Kind == "DaemonSet" && live.OnDelete(o.Resource):
		return false
	case kind == index.Claim, kind.Group == "external-secrets.io", kind == kinds.GroupKind{Group: "cert-manager.io", Kind: "Certificate"}:
		return true
	default:
		return kinds.PodSpec(o.Resource) != nil || index.IsConfigConnector(kind)
	}
}

func (c *checker) checkLazyClaim(lazy live.LazyClaim) {
	claim := object{lazy.Resource}
	inTime := func(user *document.Resource) bool { return !c.Argo || !argoBefore(claim, object{user}) }
	if len(lazy.Users) > 0 && !slices.ContainsFunc(lazy.Users, inTime) {
		c.Report(claim.Resource, lazy.Class, rules.HookOrder.New("%s binds only when a pod uses it, but Argo CD holds back %s until then", claim, lazy.Users[0]).
			WithHint("give both the same hook and sync-wave"))
	}
}

func (o object) usesArgo() bool {
	return o.Annotation(argoHook) != nil || o.Annotation(argoWave) != nil
}

// syncs reports whether the target, or one of two objects, shows that Argo CD applies them.
func (c *checker) syncs(a, b object) bool {
	return c.Argo && (c.Target.Applier == function.ArgoCD || a.usesArgo() || b.usesArgo())
}

// hasArgoHook reports whether Argo CD knows one of the object's own hook names. If not, it reads Helm's.
func (o object) hasArgoHook() bool {
	return slices.ContainsFunc(o.list(argoHook), func(hook string) bool { return slices.Contains(argoHooks, hook) })
}

// argoBefore reports whether a sync has a healthy before it applies b.
func argoBefore(a, b object) bool {
	phaseA, waveA, syncedA := a.argoPlace()
	phaseB, waveB, syncedB := b.argoPlace()
	return syncedA && syncedB && cmp.Or(cmp.Compare(phaseA, phaseB), cmp.Compare(waveA, waveB)) < 0
}

// argoPlace returns the first phase and the wave in which a sync applies the object, if it does.
func (o object) argoPlace() (phase, wave int, synced bool) {
	wave, ok := o.number(argoWave)
	if !ok {
		wave, _ = o.number(helmWeight)
	}
	hooks := o.list(argoHook)
	if !o.hasArgoHook() && o.Annotation(helmHook) != nil {
		hooks = o.list(helmHook)
	}
	for phase, names := range [...][]string{{"PreSync", "pre-install", "pre-upgrade"}, {"Sync"}, {"PostSync", "post-install", "post-upgrade"}} {
		if hooks == nil && phase == 1 || slices.ContainsFunc(hooks, func(hook string) bool { return slices.Contains(names, hook) }) {
			return phase, wave, true
		}
	}
	return 0, 0, false
}
