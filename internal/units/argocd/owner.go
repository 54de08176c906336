package argocd

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/internal/units/argocd/appset"
	"github.com/krmpipe/krmpipe/internal/units/argocd/template"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// finalizer makes Argo CD delete an Application's objects with it. A policy of propagation may follow it.
const finalizer = "resources-finalizer.argocd.argoproj.io"

// ownerOfSet describes an ApplicationSet for the comparison of two commits. It returns nil for an Application.
func (w *walk) ownerOfSet(e *appset.Expansion) *units.Owner {
	if e.Object.Kind() != "ApplicationSet" {
		return nil
	}
	policy := document.Text(e.Object.Root, "spec", "syncPolicy", "applicationsSync")
	o := &units.Owner{
		Key: "ApplicationSet " + e.Object.Name(), Name: e.Object.String(), Object: e.Object,
		Prunes: policy != "create-only" && policy != "create-update", Cascades: true,
		Generates: !e.Cut && !w.holder.failed() && !slices.ContainsFunc(e.Applications, func(app appset.Application) bool {
			return app.Unpatched || !template.Known(document.Get(app.Root, "metadata", "name"))
		}),
	}
	w.owners, w.heldBy[o] = append(w.owners, o), w.holder
	return o
}

// ownerOf describes an Application, which the set generates unless that is nil.
func (w *walk) ownerOf(app appset.Application, set *units.Owner) *units.Owner {
	name, spec := document.Text(app.Root, "metadata", "name"), document.Get(app.Root, "spec")
	automated := document.Get(spec, "syncPolicy", "automated")
	hasOption := func(option string) bool {
		return slices.ContainsFunc(document.Items(spec, "syncPolicy", "syncOptions"), func(n *document.Node) bool { return document.Text(n) == option })
	}
	o := &units.Owner{
		Key: "Application " + name, Name: "the Application " + shown(name), Object: app.Object, Parent: set,
		Cluster: document.Text(spec, "destination", "server") + " " + document.Text(spec, "destination", "name"),
		Inputs:  []*document.Node{app.Root},
		Prunes:  appset.IsSet(automated, "prune") && document.Text(automated, "enabled") != "false" && !hasOption("Prune=false") && !hasOption("Prune=confirm"),
		Cascades: slices.ContainsFunc(document.Items(app.Root, "metadata", "finalizers"), func(n *document.Node) bool {
			return strings.HasPrefix(document.Text(n), finalizer)
		}),
	}
	if set != nil {
		// The set adds the finalizer, unless it is told not to.
		o.Cascades = !app.Conditional && (o.Cascades || !appset.IsSet(app.Object.Root, "spec", "syncPolicy", "preserveResourcesOnDeletion"))
	} else {
		w.heldBy[o] = w.holder
	}
	o.Cascades = o.Cascades && !hasOption("Delete=false") && !hasOption("Delete=confirm")
	switch {
	case hasOption("Force=true"):
		o.Update = units.Recreate
	case hasOption("Replace=true"), hasOption("RespectIgnoreDifferences=true") && document.Get(spec, "ignoreDifferences") != nil:
		o.Update = units.Uncertain
	}
	w.owners = append(w.owners, o)
	return o
}

// recordOwners gives the survey the owners, each with the first Application that applies the part that holds it.
func (w *walk) recordOwners() {
	appliers := map[*part]*units.Owner{}
	for _, d := range slices.Backward(w.deployments) {
		for _, p := range d.parts {
			appliers[p] = d.owners[0]
		}
	}
	for o, holder := range w.heldBy {
		o.Parent = appliers[holder]
	}
	w.Owners = append(w.Owners, w.owners...)
}
