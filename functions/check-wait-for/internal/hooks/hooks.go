// Package hooks checks the hooks and waves of Helm and Argo CD. Argo CD reads both kinds.
package hooks

import (
	"slices"
	"strconv"
	"strings"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

const (
	helmHook     = "helm.sh/hook"
	helmWeight   = "helm.sh/hook-weight"
	helmDeletion = "helm.sh/hook-delete-policy"
	argoHook     = "argocd.argoproj.io/hook"
	argoWave     = "argocd.argoproj.io/sync-wave"
	argoDeletion = "argocd.argoproj.io/hook-delete-policy"
)

// Appliers tells which of the two may apply the objects.
type Appliers struct{ Helm, Argo bool }

// Keys returns the annotations that are checked for the appliers.
func (a Appliers) Keys() []string {
	var keys []string
	if a.Helm {
		keys = append(keys, helmHook, helmWeight, helmDeletion)
	}
	if a.Argo {
		keys = append(keys, argoHook, argoWave, argoDeletion)
	}
	return keys
}

type checker struct {
	*function.Pass
	Appliers
}

type object struct{ *document.Resource }

// Check reports hooks that are passed over, and those that wait for what comes after them.
func Check(pass *function.Pass, needs *live.Needs, appliers Appliers) {
	if !appliers.Helm && !appliers.Argo {
		return
	}
	c, ordered := &checker{pass, appliers}, false
	for _, r := range pass.Objects() {
		o := object{r}
		if !o.hasHookKey() {
			continue
		}
		c.checkHelmNames(o)
		c.checkArgoNames(o)
		c.checkHelmDefinition(o)
		ordered = true
	}
	if !ordered {
		return
	}
	for _, r := range pass.Objects() {
		c.checkNeeds(object{r}, needs)
	}
	for _, claim := range needs.Claims() {
		c.checkLazyClaim(claim)
	}
}

var (
	helmEvents = []string{
		"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete",
		"pre-rollback", "post-rollback", "test", "test-success",
	}
	helmDeletions = []string{"before-hook-creation", "hook-succeeded", "hook-failed"}
	argoHooks     = []string{"PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PostDelete", "PreDelete"}
	argoDeletions = []string{"HookSucceeded", "HookFailed", "BeforeHookCreation"}
)

func (o object) hasHookKey() bool {
	for key := range document.Fields(document.Get(o.Root, "metadata", "annotations")) {
		if strings.HasPrefix(key.Value, helmHook) || strings.HasPrefix(key.Value, argoHook) || key.Value == argoWave {
			return true
		}
	}
	return false
}

// list splits an annotation at its commas. Helm ignores letter case, and Argo CD does not.
func (o object) list(key string) []string {
	n := o.Annotation(key)
	if n == nil {
		return nil
	}
	entries := strings.Split(n.Value, ",")
	for i, entry := range entries {
		entries[i] = strings.TrimSpace(entry)
		if strings.HasPrefix(key, "helm.sh/") {
			entries[i] = strings.ToLower(entries[i])
		}
	}
	return entries
}

func (c *checker) checkNames(o object, key string, known []string, rule finding.Rule, effect string) {
	entries := o.list(key)
	if c.Target.Excuses(o.Annotation(key)) {
		return
	}
	for i, entry := range entries {
		if slices.Contains(known, entry) || entry == "" && key != helmHook && len(entries) > 1 {
			continue
		}
		f := rule.New("%s has %q in %s, %s", o, entry, key, effect).WithHint("%s", finding.Suggest(entry, known))
		if near := finding.Nearest(entry, known); near != "" {
			f = rules.Respell(f, o.Resource, key, strings.Join(slices.Replace(slices.Clone(entries), i, i+1, near), ","), false)
		}
		c.Report(o.Resource, o.Annotation(key), f)
	}
}

func (c *checker) checkNumber(o object, key string) {
	n := o.Annotation(key)
	if _, ok := o.number(key); !ok && n != nil && !c.Target.Excuses(n) {
		c.Report(o.Resource, n, rules.Ignored.New("%s has %s: %q, which is no whole number, and so is passed over", o, key, n.Value).
			WithHint(`write a whole number in quotes, as in "-1"`))
	}
}

// checkNeeds reports, for each thing that an object names, the first need that comes too late.
func (c *checker) checkNeeds(o object, needs *live.Needs) {
	var reported *document.Node
	for _, n := range needs.Of(o.Resource) {
		f, isLate := c.argoNeed(n)
		if !isLate {
			f, isLate = c.helmNeed(n)
		}
		if isLate && n.Name != reported {
			reported = n.Name
			c.Report(o.Resource, n.Name, f)
		}
	}
}

func (o object) number(key string) (int, bool) {
	n := o.Annotation(key)
	if n == nil {
		return 0, false
	}
	value, err := strconv.Atoi(n.Value)
	return value, err == nil
}
