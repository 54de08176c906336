package flux

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// checkOwners reports the objects that two Kustomizations apply.
func (c *cluster) checkOwners() {
	type identity struct {
		id
		group string
	}
	owners := map[identity]*applied{}
	// contests holds the objects of each two owners, as those are one fault.
	contests := map[[2]*node][][2]*applied{}
	var pairs [][2]*node
	catalog := new(kinds.Catalog)
	for _, n := range c.nodes {
		for _, object := range n.set.Objects {
			a := &applied{object, n}
			key := identity{a.id(), object.Group()}
			if catalog.Scope(kinds.Of(object)) == kinds.Cluster {
				key.namespace = ""
			}
			if isUnknown(key.namespace+key.name) || isShared(object) || document.IsTrue(spec(n.object, "suspend")) {
				continue
			}
			earlier := owners[key]
			if earlier == nil {
				owners[key] = a
			} else if earlier.by != n && contend(earlier, a) {
				pair := [2]*node{earlier.by, n}
				if contests[pair] == nil {
					pairs = append(pairs, pair)
				}
				contests[pair] = append(contests[pair], [2]*applied{earlier, a})
			}
		}
	}
	for _, pair := range pairs {
		reportContest(contests[pair][0][0], contests[pair][0][1], len(contests[pair])-1)
	}
}

// isShared reports an object that tells Flux to leave others' fields, or the object itself, alone.
func isShared(object *document.Resource) bool {
	policy := strings.ToLower(document.Text(object.Annotation("kustomize.toolkit.fluxcd.io/ssa")))
	return slices.Contains([]string{"merge", "ifnotpresent", "ignore"}, policy) ||
		document.Text(object.Annotation("kustomize.toolkit.fluxcd.io/reconcile")) == "disabled"
}

// contend reports whether harm can come of two owners: they disagree, or one may prune the object.
func contend(a, b *applied) bool {
	mayPrune := func(x *applied) bool {
		const key = "kustomize.toolkit.fluxcd.io/prune"
		kept := document.Text(x.Annotation(key)) == "disabled" || document.Text(x.Root, "metadata", "labels", key) == "disabled"
		return !kept && (x.by.object == nil || document.IsTrue(spec(x.by.object, "prune")))
	}
	return !document.Equal(a.Root, b.Root) || mayPrune(a) || mayPrune(b)
}

// reportContest tells of one object that two nodes apply, and of how many more they do.
func reportContest(earlier, a *applied, more int) {
	name := func(n *node) string {
		if n.object == nil {
			return "the cluster's first Kustomization"
		}
		return n.id().String()
	}
	harm := "so they take it from each other, and whichever drops it deletes it for both"
	if !document.Equal(earlier.Root, a.Root) {
		harm = "with other content, so each reconciliation undoes the other's"
	}
	f := Contested.New("%s is applied by both %s and %s, %s", a, name(earlier.by), name(a.by), harm).WithHint("let one Kustomization apply it, and the other depend on that one")
	if more > 0 {
		f.Message += "; the same goes for " + finding.Count(more, "more object")
	}
	if earlier.Path != a.Path && earlier.Path != "" {
		f = f.WithHint("the other is in %s; let one Kustomization apply it, and the other depend on that one", earlier.Path)
	}
	a.by.report(a.Locate(document.Get(a.Root, "metadata", "name"), f))
}
