package checkwaitfor

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

var (
	helmEvents = []string{
		"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete",
		"pre-rollback", "post-rollback", "test", "test-success",
	}
	helmDeletions = []string{"before-hook-creation", "hook-succeeded", "hook-failed"}
	argoHooks     = []string{"PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PostDelete", "PreDelete"}
	argoDeletions = []string{"HookSucceeded", "HookFailed", "BeforeHookCreation"}
)

// list splits an annotation at its commas. Helm ignores letter case, and Argo CD does not.
func (o *object) list(key string) []string {
	n := o.annotation(key)
	if n == nil {
		return nil
	}
	entries := strings.Split(n.Value, ",")
	for i, entry := range entries {
		if entries[i] = strings.TrimSpace(entry); strings.HasPrefix(key, "helm.sh/") {
			entries[i] = strings.ToLower(entries[i])
		}
	}
	return entries
}

func (c *checker) checkHookNames(o *object) {
	unknown := func(key string, known []string, rule finding.Rule, effect string) {
		entries := o.list(key)
		for i, entry := range entries {
			if slices.Contains(known, entry) || entry == "" && key != helmHook && len(entries) > 1 {
				continue
			}
			f := rule.New("%s has %q in %s, %s", o, entry, key, effect).WithHint("%s", finding.Suggest(entry, known))
			if near := finding.Nearest(entry, known); near != "" {
				f.Proposed = strings.Join(slices.Replace(slices.Clone(entries), i, i+1, near), ",")
			}
			c.Report(o.Resource, o.annotation(key), f)
		}
	}
	argoEffect := "so Argo CD never applies the object"
	if _, _, synced := o.argoPlace(); synced || o.hasArgoHook() {
		argoEffect = "which Argo CD passes over"
	}
	unknown(helmHook, helmEvents, ruleHook, "so Helm drops the whole object")
	unknown(argoHook, argoHooks, ruleHook, argoEffect)
	unknown(helmDeletion, helmDeletions, ruleIgnored, "which Helm passes over")
	unknown(argoDeletion, argoDeletions, ruleIgnored, "which Argo CD passes over")
	for _, key := range [...]string{helmWeight, argoWave} {
		if _, ok := o.number(key); !ok && o.annotation(key) != nil {
			c.Report(o.Resource, o.annotation(key), ruleIgnored.New("%s has %s: %q, which is no whole number, and so is passed over", o, key, o.annotation(key).Value).
				WithHint(`write a whole number in quotes, as in "-1"`))
		}
	}
	if ttl := document.Get(o.Root, "spec", "ttlSecondsAfterFinished"); document.Text(ttl) == "0" && o.id.GroupKind == job && o.runsAsArgoHook() {
		c.Report(o.Resource, ttl, ruleHookOrder.New("%s vanishes as it ends, so Argo CD may never see that and wait for ever", o).
			WithHint("remove ttlSecondsAfterFinished, and use %s: HookSucceeded", argoDeletion))
	}
}

// hasArgoHook reports whether Argo CD knows one of the object's own hook names. If not, it reads Helm's.
func (o *object) hasArgoHook() bool {
	return slices.ContainsFunc(o.list(argoHook), func(hook string) bool { return slices.Contains(argoHooks, hook) })
}

// runsAsArgoHook reports whether the object is a hook that is known to go through Argo CD.
func (o *object) runsAsArgoHook() bool {
	if o.hasArgoHook() {
		return !slices.Equal(o.list(argoHook), []string{"Skip"})
	}
	_, _, synced := o.argoPlace()
	return synced && o.annotation(helmHook) != nil && (o.annotation(argoWave) != nil || o.annotation(argoDeletion) != nil)
}

func (o *object) number(key string) (int, bool) {
	n := o.annotation(key)
	if n == nil {
		return 0, false
	}
	value, err := strconv.Atoi(n.Value)
	return value, err == nil
}

// checkHookNeed reports a workload that Helm or Argo CD awaits before it applies n.
func (c *checker) checkHookNeed(o *object, n need) {
	usesArgo := func(o *object) bool { return o.annotation(argoHook) != nil || o.annotation(argoWave) != nil }
	if (usesArgo(o) || usesArgo(n.object)) && argoBefore(o, n.object) {
		c.Report(o.Resource, n.name, ruleHookOrder.New("%s needs %s, which Argo CD applies only after it, so a first sync hangs", o, n.object).
			WithHint("give %s the same hook, and a sync-wave that is no later", n.object))
		return
	}
	if o.id.GroupKind != job && o.id.Kind != "Pod" {
		return // Helm awaits no other hook
	}
	for _, event := range o.list(helmHook) {
		if slices.Contains(helmEvents, event) && !helmProvides(n.object, event, o) {
			c.Report(o.Resource, n.name, ruleHookOrder.New("%s needs %s, which Helm has not created when the %s hook runs", o, n.object, event).
				WithHint("make %s a %s hook with a lower %s", n.object, event, helmWeight))
			return
		}
	}
}

// helmProvides reports whether needed exists when Helm runs hook for an event.
func helmProvides(needed *object, event string, hook *object) bool {
	events := needed.list(helmHook)
	if events == nil {
		return event != "pre-install" && (event != "post-delete" || document.Text(needed.annotation("helm.sh/resource-policy")) == "keep")
	}
	// Hooks run by weight, then name. Only then by kind, where all that a pod needs comes first.
	neededWeight, _ := needed.number(helmWeight)
	hookWeight, _ := hook.number(helmWeight)
	if slices.Contains(events, event) && cmp.Or(cmp.Compare(neededWeight, hookWeight), cmp.Compare(needed.id.Name, hook.id.Name)) <= 0 {
		return true
	}
	if slices.Contains(needed.list(helmDeletion), "hook-succeeded") {
		return false
	}
	// It may be left from an earlier event. An upgrade cannot count on one, as it may be what adds the hook.
	action, after := strings.CutPrefix(event, "post-")
	installed := slices.Contains(events, "pre-install") || slices.Contains(events, "post-install")
	return after && slices.Contains(events, "pre-"+action) || installed && !strings.HasSuffix(event, "install") && !strings.HasSuffix(event, "upgrade")
}

// argoBefore reports whether a sync has a healthy before it applies b.
func argoBefore(a, b *object) bool {
	phaseA, waveA, syncedA := a.argoPlace()
	phaseB, waveB, syncedB := b.argoPlace()
	return syncedA && syncedB && cmp.Or(cmp.Compare(phaseA, phaseB), cmp.Compare(waveA, waveB)) < 0
}

// argoPlace returns the first phase and the wave in which a sync applies the object, if it does.
func (o *object) argoPlace() (phase, wave int, synced bool) {
	wave, ok := o.number(argoWave)
	if !ok {
		wave, _ = o.number(helmWeight)
	}
	hooks := o.list(argoHook)
	if !o.hasArgoHook() && o.annotation(helmHook) != nil {
		hooks = o.list(helmHook)
	}
	for phase, names := range [...][]string{{"PreSync", "pre-install", "pre-upgrade"}, {"Sync"}, {"PostSync", "post-install", "post-upgrade"}} {
		if hooks == nil && phase == 1 || slices.ContainsFunc(hooks, func(hook string) bool { return slices.Contains(names, hook) }) {
			return phase, wave, true
		}
	}
	return 0, 0, false
}
