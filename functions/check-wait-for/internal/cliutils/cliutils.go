// Package cliutils checks what the applier of cli-utils, and so kpt live, refuses or waits for in vain.
package cliutils

import (
	"strings"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Keys returns the annotations that cli-utils reads.
func Keys() []string { return []string{index.DependsOnAnnotation, index.MutationAnnotation} }

// PointsToKpt reports whether a resource shows that kpt, or another user of cli-utils, applies it.
func PointsToKpt(r *document.Resource) bool {
	for key := range document.Fields(document.Get(r.Root, "metadata", "annotations")) {
		if key.Value == index.DependsOnAnnotation || key.Value == index.MutationAnnotation || strings.HasPrefix(key.Value, "internal.kpt.dev/") {
			return true
		}
	}
	return r.IsKptfile() || kinds.IsInventory(r)
}

// An object is a resource that is applied, with its place in the order.
type object struct {
	*document.Resource
	id    index.ID
	edges []edge
	// stage counts from 0. It is unknown if the object is in or after a cycle, or after something unseen.
	stage        int
	stageUnknown bool
}

type checker struct {
	*function.Pass
	catalog    *kinds.Catalog
	objects    []*object
	byResource map[*document.Resource]*object
	// kinds holds those of the objects.
	kinds map[kinds.GroupKind]bool
}

// Check reports unreadable statuses, faulty dependencies and mutations, and stages that never end.
func Check(pass *function.Pass, needs *live.Needs) {
	c := newChecker(pass)
	for _, o := range c.objects {
		c.checkStatus(o)
		c.checkHeld(o)
	}
	c.order()
	last := 0
	for _, o := range c.objects {
		last = max(last, o.stage)
	}
	for _, o := range c.objects {
		if o.stage < last {
			c.checkNeeds(o, needs)
		}
	}
	for _, claim := range needs.Claims() {
		c.checkLazyClaim(claim)
	}
}

func newChecker(pass *function.Pass) *checker {
	all := make([]object, len(pass.Objects()))
	c := &checker{Pass: pass, catalog: pass.Index().Kinds(), byResource: make(map[*document.Resource]*object, len(all))}
	c.kinds = map[kinds.GroupKind]bool{}
	for i, r := range pass.Objects() {
		all[i] = object{Resource: r, id: pass.Index().ID(r)}
		c.objects = append(c.objects, &all[i])
		c.byResource[r], c.kinds[all[i].id.GroupKind] = &all[i], true
	}
	return c
}

// find returns the object with an identity, or nil.
func (c *checker) find(id index.ID) *object { return c.byResource[c.Index().Get(id)] }

func (c *checker) order() {
	for _, o := range c.objects {
		c.readDependsOn(o)
		c.readMutations(o)
	}
	c.sortIntoStages()
}
