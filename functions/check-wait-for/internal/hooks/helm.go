package hooks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

func (c *checker) checkHelmNames(o object) {
	// Helm reads no hooks in a chart's crds folder, where those for Helm 2 were often left.
	if !c.Helm || path.Base(path.Dir(o.Path)) == "crds" {
		return
	}
	c.checkNames(o, helmHook, helmEvents, rules.Hook, "so Helm drops the whole object")
	c.checkNames(o, helmDeletion, helmDeletions, rules.Ignored, "which Helm passes over")
	c.checkNumber(o, helmWeight)
}

func (c *checker) helmNeed(n live.Need) (f finding.Finding, isLate bool) {
	o, needed := object{n.Waiter}, object{n.Needed}
	if !c.Helm || kinds.Of(o.Resource) != live.Job && o.Kind() != "Pod" {
		return f, false // Helm awaits no other hook
	}
	for _, event := range o.list(helmHook) {
		if slices.Contains(helmEvents, event) && !helmProvides(needed, event, o) {
			return rules.HookOrder.New("%s, which Helm has not created when the %s hook runs", n, event).
				WithHint("make %s a %s hook with a lower %s", needed, event, helmWeight), true
		}
	}
	return f, false
}

// checkHelmDefinition reports a custom resource that is created before its CRD. Argo CD has no
// such fault, as it moves a CRD up to the first wave that uses it.
func (c *checker) checkHelmDefinition(o object) {
	const event = "pre-install"
	crd := c.Index().Kinds().CRD(kinds.Of(o.Resource))
	if !c.Helm || crd == nil || !c.Index().IsObject(crd) || !slices.Contains(o.list(helmHook), event) {
		return
	}
	if !isInCRDsFolder(crd) && !helmProvides(object{crd}, event, o) {
		c.Report(o.Resource, o.Annotation(helmHook), rules.HookOrder.New("%s needs %s, which Helm has not created when the %s hook runs", o, crd, event).
			WithHint("move the CRD to the chart's crds folder"))
	}
}

// isInCRDsFolder reports a CRD that Helm installs before all hooks. helm template names each object's file in a comment.
func isInCRDsFolder(crd *document.Resource) bool {
	return strings.Contains("/"+crd.Path+crd.Root.HeadComment+crd.Root.Content[0].HeadComment, "/crds/")
}

// helmProvides reports whether needed exists when Helm runs hook for an event.
func helmProvides(needed object, event string, hook object) bool {
	events := needed.list(helmHook)
	if events == nil {
		return event != "pre-install" && (event != "post-delete" || document.Text(needed.Annotation("helm.sh/resource-policy")) == "keep")
	}
	// Hooks run by weight, then name. Only then by kind, where all that a pod needs comes first.
	neededWeight, _ := needed.number(helmWeight)
	hookWeight, _ := hook.number(helmWeight)
	if slices.Contains(events, event) && cmp.Or(cmp.Compare(neededWeight, hookWeight), cmp.Compare(needed.Name(), hook.Name())) <= 0 {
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
