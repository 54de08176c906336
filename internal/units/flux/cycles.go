package flux

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A wait is one object's need for another to be ready.
type wait struct {
	from *applied
	to   id
	// node is the entry of dependsOn, or nil where a Kustomization waits for what it applies.
	node *document.Node
}

// waitsOf returns what an object waits for.
func (c *cluster) waitsOf(a *applied) []wait {
	var waits []wait
	for _, ref := range referencesOf(a) {
		// A readyExpr takes the place of readiness.
		if ref.rule == DependencyMissing && document.Get(ref.node, "readyExpr") == nil {
			waits = append(waits, wait{a, ref.target, ref.node})
		}
	}
	n := c.byID[a.id()]
	if n == nil || kinds.Of(a.Resource) != kustomizationKind {
		return waits
	}
	var awaited []id
	for _, entry := range document.Items(spec(a.Resource, "healthChecks")) {
		awaited = append(awaited, id{n.remote, document.Text(entry, "kind"), document.Text(entry, "namespace"), document.Text(entry, "name")})
	}
	if document.IsTrue(spec(a.Resource, "wait")) {
		awaited = nil
		for _, object := range n.set.Objects {
			awaited = append(awaited, (&applied{object, n}).id())
		}
	}
	for _, target := range awaited {
		if target.kind == kustomizationKind.Kind && target != a.id() {
			waits = append(waits, wait{from: a, to: target})
		}
	}
	return waits
}

// checkCycles reports each ring of Kustomizations or HelmReleases that wait for each other, once.
func (c *cluster) checkCycles() {
	done := map[id]bool{}
	var trail []wait
	var visit func(a *applied)
	visit = func(a *applied) {
		if a == nil || done[a.id()] || document.IsTrue(spec(a.Resource, "suspend")) {
			return
		}
		for _, w := range c.waitsOf(a) {
			trail = append(trail, w)
			if start := slices.IndexFunc(trail, func(earlier wait) bool { return earlier.from.id() == w.to }); start >= 0 {
				reportCycle(trail[start:])
			} else {
				visit(c.find(w.to))
			}
			trail = trail[:len(trail)-1]
		}
		done[a.id()] = true
	}
	for _, a := range slices.Concat(c.byKind[kustomizationKind.Kind], c.byKind[releaseKind.Kind]) {
		visit(a)
	}
}

func reportCycle(ring []wait) {
	start := slices.IndexFunc(ring, func(w wait) bool { return w.node != nil })
	if start < 0 {
		return
	}
	ring = slices.Concat(ring[start:], ring[:start])
	var steps []string
	for _, w := range ring {
		verb := "depends on "
		if w.node == nil {
			verb = "waits for the health of "
		}
		steps = append(steps, verb+w.to.String())
	}
	from := ring[0].from
	f := index.Cycle.New("%s %s, so none of them ever becomes ready", from, strings.Join(steps, ", which ")).WithHint("remove one of these waits")
	from.by.report(from.Locate(ring[0].node, f))
}
