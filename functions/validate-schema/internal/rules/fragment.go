package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Fragment reports whether the object need not be complete: it is merged into a live object, or
// a kustomization that has not run yet may add to it.
func (o *Object) Fragment() bool {
	if o.fragment == nil {
		o.fragment = new(o.saysItMerges() || o.Pass.Index().Layers().Role(o.Resource) == kustomization.Resource ||
			o.isNamedPatch() || o.awaitsKustomization() || o.awaitsDefaults() || o.patchesWorkload() || o.resizesClaim())
	}
	return *o.fragment
}

// saysItMerges reads the annotations by which Flux, Argo CD and Pulumi apply a part of an object.
func (o *Object) saysItMerges() bool {
	options := document.Text(o.Annotation("argocd.argoproj.io/sync-options"))
	return strings.EqualFold(document.Text(o.Annotation("kustomize.toolkit.fluxcd.io/ssa")), "merge") ||
		strings.Contains(options, "ServerSideApply=true") || strings.Contains(options, "Validate=false") ||
		o.Annotation("pulumi.com/patchForce") != nil
}

// isNamedPatch reports whether the name of a loose file, or of its folder, says that it is for kubectl patch.
func (o *Object) isNamedPatch() bool {
	name := strings.ToLower(path.Join(path.Base(path.Dir(o.Path)), path.Base(o.Path)))
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("/-_.", r) })
	return o.Origin == nil && o.Pass.Target.Open() && (slices.Contains(words, "patch") || slices.Contains(words, "patches"))
}

// awaitsKustomization reports a loose file beside a kustomization, whose patches may complete it once it is listed.
func (o *Object) awaitsKustomization() bool {
	return o.Origin == nil && o.Pass.Target.Open() && o.Pass.Target.Unfinished
}

// awaitsDefaults reports a custom resource that nothing applies yet, where the repository patches all of its kind.
func (o *Object) awaitsDefaults() bool {
	return o.Pass.Target.Open() && o.Pass.Target.Defaulted[o.Kind()] && !kinds.Builtin(kinds.Of(o.Resource))
}

// patchesWorkload reports whether a workload has neither of the two sets of labels that every whole one has.
func (o *Object) patchesWorkload() bool {
	spec := document.Get(o.Root, "spec")
	return o.Group() == "apps" && document.TypeOf(spec) == document.Map &&
		document.Get(spec, "selector") == nil && document.Get(spec, "template", "metadata") == nil
}

// resizesClaim reports whether the object is one of several claims that state only a size. That is how
// people grow the claims that a controller made, whereas a single one has more likely lost a field.
func (o *Object) resizesClaim() bool {
	const several = 3
	onlySize := func(r *document.Resource) bool {
		spec := document.Get(r.Root, "spec")
		return kinds.Of(r) == kinds.GroupKind{Kind: "PersistentVolumeClaim"} && document.Get(spec, "resources") != nil && len(spec.Content) == 2
	}
	if !onlySize(o.Resource) {
		return false
	}
	count := 0
	for _, r := range o.Pass.Objects() {
		if onlySize(r) {
			count++
		}
		if count == several {
			return true
		}
	}
	return false
}
