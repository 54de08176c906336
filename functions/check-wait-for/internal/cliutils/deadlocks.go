package cliutils

import (
	"slices"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// checkNeeds reports an object that is awaited before something that it needs is applied.
func (c *checker) checkNeeds(o *object, needs *live.Needs) {
	if o.stageUnknown || !o.holdsItsStage() {
		return
	}
	var reported *document.Node
	for _, n := range needs.Of(o.Resource) {
		if needed := c.byResource[n.Needed]; needed.stage > o.stage && n.Name != reported {
			reported = n.Name
			c.Report(o.Resource, n.Name, rules.Deadlock.New("%s, which kpt applies only in a later stage, so a first install hangs", n).
				WithHint("add %q to its depends-on", needed.id))
		}
	}
}

// holdsItsStage reports whether an object counts as ready only once it has all that it needs. A Job
// counts as ready when it has started. A ReplicationController, an OnDelete StatefulSet and a
// custom resource with no status yet do so at once, but for those of Config Connector.
func (o *object) holdsItsStage() bool {
	switch {
	case o.id.GroupKind == live.Job, o.id.Kind == "ReplicationController", o.id.Kind == "StatefulSet" && live.OnDelete(o.Resource):
		return false
	case o.id.GroupKind == index.Claim:
		return true
	}
	return kinds.PodSpec(o.Resource) != nil || index.IsConfigConnector(o.id.GroupKind)
}

// checkHeld reports a workload that is created in a state which never counts as ready.
func (c *checker) checkHeld(o *object) {
	var key string
	switch o.id.GroupKind {
	case live.Job:
		key = "suspend"
	case kinds.GroupKind{Group: "apps", Kind: "Deployment"}:
		key = "paused"
	default:
		return
	}
	n := document.Get(o.Root, "spec", key)
	if held, _ := document.ParseBool(document.Text(n)); held && kinds.PodSpec(o.Resource) != nil {
		c.Report(o.Resource, n, rules.Deadlock.New("%s is created with %s set, so kpt live apply waits for it for ever", o, key).
			WithHint("remove %s, or apply with --reconcile-timeout", key))
	}
}

// checkLazyClaim reports a claim that is awaited before any pod uses it.
func (c *checker) checkLazyClaim(claim live.LazyClaim) {
	o := c.byResource[claim.Resource]
	inTime := func(user *document.Resource) bool { return c.byResource[user].stage <= o.stage }
	switch {
	case len(claim.Users) == 0:
		c.Report(o.Resource, claim.Class, rules.Deadlock.New("%s binds only when a pod uses it, and none here does, so kpt live apply waits for ever", o).
			WithHint("apply it together with a workload that mounts it"))
	case !o.stageUnknown && !slices.ContainsFunc(claim.Users, inTime):
		c.Report(o.Resource, claim.Class, rules.Deadlock.New("%s binds only when a pod uses it, but kpt holds back %s until then", o, claim.Users[0]).
			WithHint("remove the dependency on the claim, so that both are applied in one stage"))
	}
}
