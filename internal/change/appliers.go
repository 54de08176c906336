package change

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// This file knows what an object's own annotations tell each applier.

const (
	fluxPrefix  = "kustomize.toolkit.fluxcd.io/"
	argoOptions = "argocd.argoproj.io/sync-options"
)

// tellsFlux reports an annotation or a label, which Flux reads alike and in any letter case.
func tellsFlux(r *document.Resource, key, value string) bool {
	return strings.EqualFold(document.Text(r.Annotation(fluxPrefix+key)), value) ||
		strings.EqualFold(document.Text(r.Root, "metadata", "labels", fluxPrefix+key), value)
}

func tellsArgo(r *document.Resource, options ...string) bool {
	return slices.ContainsFunc(strings.Split(document.Text(r.Annotation(argoOptions)), ","), func(option string) bool {
		return slices.Contains(options, strings.TrimSpace(option))
	})
}

func has(r *document.Resource, annotation, value string) bool {
	return document.Text(r.Annotation(annotation)) == value
}

func fluxIgnores(r *document.Resource) bool {
	return tellsFlux(r, "reconcile", "disabled") || tellsFlux(r, "ssa", "ignore")
}

// isKept reports whether an applier leaves an object in the cluster when it no longer applies it
// or, with cascade, when the applier's own object is deleted.
func isKept(r *document.Resource, applier function.Applier, cascade bool) bool {
	switch {
	case applier == function.Flux:
		return tellsFlux(r, "prune", "disabled") || fluxIgnores(r)
	case applier == function.ArgoCD && cascade:
		return tellsArgo(r, "Delete=false", "Delete=confirm") || has(r, "helm.sh/resource-policy", "keep") || r.Kind() == crdKind.Kind
	case applier == function.ArgoCD:
		return tellsArgo(r, "Prune=false", "Prune=confirm")
	}
	return has(r, "cli-utils.sigs.k8s.io/on-remove", "keep") || has(r, "client.lifecycle.config.k8s.io/deletion", "detach")
}

// keepAnnotation returns what makes [isKept] true.
func keepAnnotation(applier function.Applier, cascade bool) string {
	switch {
	case applier == function.Flux:
		return fluxPrefix + "prune: disabled"
	case applier == function.ArgoCD && cascade:
		return argoOptions + ": Delete=false"
	case applier == function.ArgoCD:
		return argoOptions + ": Prune=false"
	}
	return "cli-utils.sigs.k8s.io/on-remove: keep"
}

// updateOf returns how an object is updated, given its owner's way. It reports false if the object
// is left as it is. Where the applier is not known, the annotations of each count.
func updateOf(r *document.Resource, applier function.Applier, owner units.Update) (units.Update, bool) {
	mayBe := func(other function.Applier) bool { return applier == other || applier == function.Unknown }
	kapp := document.Text(r.Annotation("kapp.k14s.io/update-strategy"))
	switch {
	case mayBe(function.Flux) && (fluxIgnores(r) || tellsFlux(r, "ssa", "IfNotPresent")),
		mayBe(function.Kpt) && has(r, "client.lifecycle.config.k8s.io/mutation", "ignore"),
		applier == function.Unknown && kapp == "skip":
		return owner, false
	case mayBe(function.Flux) && tellsFlux(r, "force", "enabled"),
		mayBe(function.ArgoCD) && tellsArgo(r, "Force=true"),
		applier == function.Unknown && strings.HasSuffix(kapp, "replace"):
		return units.Recreate, true
	case mayBe(function.ArgoCD) && tellsArgo(r, "Replace=true"):
		return max(owner, units.Uncertain), true
	}
	return owner, true
}

// recreateHint says how to have an applier delete an object and make it anew.
func recreateHint(applier function.Applier) string {
	switch applier {
	case function.Flux:
		return "annotate it with " + fluxPrefix + "force: enabled, so that Flux recreates it"
	case function.ArgoCD:
		return "annotate it with " + argoOptions + ": Force=true,Replace=true, so that Argo CD recreates it"
	default:
		return "delete it before the apply"
	}
}
