package flux

import (
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// ownerOf describes a node for the comparison of two commits. Its parent must have been described.
func (c *cluster) ownerOf(n *node) *units.Owner {
	// flux bootstrap and the operator both turn pruning on.
	o := &units.Owner{Key: c.dir, Name: "the cluster's first Kustomization", Cluster: c.dir + " " + n.remote, Prunes: c.files == nil}
	if n.parent != nil {
		o.Parent = n.parent.owner
	}
	if n.object == nil {
		return o
	}
	o.Key, o.Name, o.Object = c.dir+" "+n.id().remote+" "+n.id().String(), "the Kustomization "+n.id().String(), n.object
	o.Inputs = []*document.Node{n.object.Root}
	for _, target := range sourcesOfVariables(n) {
		if holder := c.find(target); holder != nil {
			o.Inputs = append(o.Inputs, holder.Root)
		}
	}
	o.Prunes = document.IsTrue(spec(n.object, "prune"))
	switch document.Text(spec(n.object, "deletionPolicy")) {
	case "", "MirrorPrune":
		o.Cascades = o.Prunes
	case "Delete", "WaitForTermination":
		o.Cascades = true
	}
	if document.IsTrue(spec(n.object, "suspend")) {
		o.Prunes, o.Cascades = false, false
	}
	if document.IsTrue(spec(n.object, "force")) {
		o.Update = units.Recreate
	} else if len(document.Items(spec(n.object, "ignore"))) > 0 {
		o.Update = units.Uncertain
	}
	return o
}
