package argocd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/internal/units/argocd/appset"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A deployment is what one Application applies, or several that differ only in name or cluster.
type deployment struct {
	parts  []*part
	target function.Target
	// declaredIn holds the files of the Applications.
	declaredIn []string
	owners     []*units.Owner
}

// deploy records that an Application applies some parts, and further objects if partial is set.
func (w *walk) deploy(app appset.Application, owner *units.Owner, parts []*part, partial bool) {
	target := w.Target(function.ArgoCD, parts[0].path)
	target.Partial, target.Unfinished = partial, app.Unpatched
	namespace := document.Text(app.Root, "spec", "destination", "namespace")
	// The build that failed might have changed it.
	known := isFilled(namespace) && !w.holder.failed()
	if known {
		target.Namespace = cmp.Or(namespace, target.Namespace)
	}
	// An option that was left out may set the namespace.
	open := app.Unpatched || slices.ContainsFunc(parts, func(p *part) bool { return p.unfinished })
	target.NamespaceUnknown = target.Namespace == "" && (open || !known)

	key := fmt.Sprint(target)
	for _, p := range parts {
		key += fmt.Sprintf(" %p", p)
	}
	d := w.byKey[key]
	if d == nil {
		d = &deployment{parts: parts, target: target}
		w.byKey[key], w.deployments = d, append(w.deployments, d)
	}
	d.owners = append(d.owners, owner)
	if !slices.Contains(d.declaredIn, app.Object.Path) {
		d.declaredIn = slices.Concat(d.declaredIn, []string{app.Object.Path}, app.Files)
	}
}

// units returns the deployments, and the entries that were built to find them, and claims their files.
func (w *walk) units() []*units.Unit {
	var found []*units.Unit
	w.Claim(w.claims)
	for _, d := range w.deployments {
		found = append(found, w.unit("Argo CD application", d, kustomize.Builder{FromGit: true, Unrestricted: w.Unrestricted}))
	}
	for _, entry := range w.entries {
		if entry.kustomization != nil && !w.Claimed(entry.kustomization.Path) {
			d := &deployment{parts: []*part{entry}, target: w.Target(function.Unknown, entry.path)}
			found = append(found, w.unit("kustomization", d, kustomize.Builder{Unrestricted: w.Unrestricted}))
		}
	}
	return found
}

func (w *walk) unit(sort string, d *deployment, builder kustomize.Builder) *units.Unit {
	u := &units.Unit{Sort: sort, Path: d.parts[0].path, Files: d.declaredIn, Owners: d.owners}
	for _, p := range d.parts {
		w.Claim(p.files)
		u.Files = append(u.Files, p.files...)
		if p.kustomization != nil {
			u.Name = cmp.Or(u.Name, p.path)
		}
	}
	u.Load = func(context.Context) (*units.Set, error) {
		whole := &units.Set{Target: d.target, Failed: true}
		for _, p := range d.parts {
			set := p.load(w.Survey, builder)
			whole.Objects = withoutOverridden(whole.Objects, set.Objects, d.target.Namespace)
			whole.Add(set)
			whole.Findings = append(whole.Findings, w.findings[p]...)
			whole.Failed = whole.Failed && set.Failed
		}
		return whole, nil
	}
	return u
}

// withoutOverridden drops the objects that a later source has too, which is how one source overrides another.
func withoutOverridden(earlier, later []*document.Resource, namespace string) []*document.Resource {
	if len(earlier) == 0 {
		return nil
	}
	id := func(r *document.Resource) [4]string {
		return [4]string{r.Group(), r.Kind(), cmp.Or(r.Namespace(), namespace), r.Name()}
	}
	again := map[[4]string]bool{}
	for _, r := range later {
		again[id(r)] = r.Name() != ""
	}
	return slices.DeleteFunc(earlier, func(r *document.Resource) bool { return again[id(r)] })
}
