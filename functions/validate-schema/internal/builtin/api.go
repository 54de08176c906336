package builtin

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// This file knows which releases have a kind, a version or a field.

// sameFields are the kinds whose last beta can be moved by its apiVersion alone.
var sameFields = strings.Fields(`Role RoleBinding ClusterRole ClusterRoleBinding CronJob PodDisruptionBudget PriorityClass
	StorageClass CSIDriver CSIStorageCapacity RuntimeClass IngressClass NetworkPolicy APIService Lease`)

// Claims reports whether [Check] is the judge of an object: its kind is built in, or it must have been meant to be.
func Claims(o *rules.Object) bool {
	gk := kinds.Of(o.Resource)
	switch {
	case kinds.Builtin(gk):
		return true
	case hasCRD(o), strings.HasSuffix(gk.Kind, "List"):
		return false
	case len(kinds.APIs(gk.Kind)) > 0:
		// The group of a custom resource has a dot, and Kubernetes keeps k8s.io for itself.
		return !strings.Contains(gk.Group, ".") || len(kinds.NamesIn(gk.Group)) > 0 || slices.ContainsFunc(kinds.APIs(gk.Kind), func(api kinds.API) bool {
			return strings.HasSuffix(gk.Group, ".k8s.io") && finding.Nearest(gk.Group, []string{document.GroupOf(api.APIVersion)}) != ""
		})
	case gk.Group == "":
		// A kubeconfig, an OpenShift Template and the files of many programs say v1, and are never applied.
		return o.APIVersion() == "v1" && gk.Kind != "Config" && (!o.Pass.Target.Open() || finding.Nearest(gk.Kind, kinds.Names()) != "")
	default:
		return len(kinds.NamesIn(gk.Group)) > 0 && gk.Kind != "Scale" && gk.Kind != "TokenRequest"
	}
}

// served reports whether the release has the object's kind at its version, and reports it if not.
func served(o *rules.Object) bool {
	apis := kinds.APIs(o.Kind())
	i := slices.IndexFunc(apis, func(api kinds.API) bool { return api.APIVersion == o.APIVersion() })
	apiVersion := document.Get(o.Root, "apiVersion")
	switch {
	case len(apis) == 0 && !kinds.Builtin(kinds.Of(o.Resource)):
		reportKind(o)
	case i < 0:
		f := rules.APIUnknown.New("%s has the apiVersion %s, where no release of Kubernetes serves that kind", o, o.Show(apiVersion))
		o.Report(apiVersion, withSuccessor(o, f, true))
	case apis[i].Covers(cmp.Or(o.Release, kinds.Newest)):
		return true
	case o.Release != 0 && o.Release < apis[i].Added:
		f := rules.APIUnknown.New("%s has the apiVersion %s, which Kubernetes serves for that kind only since %s, and not in %s", o, o.APIVersion(), apis[i].Added, o.Release)
		o.Report(apiVersion, withSuccessor(o, f, false))
	default:
		f := rules.APIRemoved.New("%s has the apiVersion %s, which Kubernetes removed for that kind in %s", o, o.APIVersion(), apis[i].Removed)
		stillSupported := o.Release == 0 && apis[i].Covers(kinds.OldestSupported)
		if stillSupported {
			f.Severity = finding.Warning
		}
		o.Report(apiVersion, withSuccessor(o, f, slices.Contains(sameFields, o.Kind())))
		return stillSupported
	}
	return false
}

func reportKind(o *rules.Object) {
	kind := document.Get(o.Root, "kind")
	f := rules.APIUnknown.New("%s is of a kind that %s does not have", o, o.APIVersion()).WithHint("check the kind and the apiVersion")
	if near := cmp.Or(finding.Nearest(o.Kind(), kinds.NamesIn(o.Group())), finding.Nearest(o.Kind(), kinds.Names())); near != "" {
		f = f.WithHint("did you mean %q?", near).WithGuess(o.SetEdit(kind, near))
	}
	o.Report(kind, f)
}

// withSuccessor names the most stable version of the object's kind that the release serves.
func withSuccessor(o *rules.Object, f finding.Finding, guess bool) finding.Finding {
	apis := slices.DeleteFunc(slices.Clone(kinds.APIs(o.Kind())), func(api kinds.API) bool { return !api.Covers(cmp.Or(o.Release, kinds.Newest)) })
	if own := slices.DeleteFunc(slices.Clone(apis), func(api kinds.API) bool { return document.GroupOf(api.APIVersion) != o.Group() }); len(own) > 0 {
		apis = own
	}
	if len(apis) == 0 && o.Release != 0 {
		return f.WithHint("Kubernetes %s has no version of this kind; remove the object", o.Release)
	}
	if len(apis) == 0 {
		return f.WithHint("no version takes its place; remove the object, or state an older cluster with --kubernetes-version")
	}
	best := slices.MaxFunc(apis, func(a, b kinds.API) int {
		return version.CompareKubeAwareVersionStrings(path.Base(a.APIVersion), path.Base(b.APIVersion))
	})
	if !guess {
		return f.WithHint("use %s, whose fields may differ", best.APIVersion)
	}
	return f.WithHint("use %s", best.APIVersion).WithGuess(o.SetEdit(document.Get(o.Root, "apiVersion"), best.APIVersion))
}

// checkKey reports a key that the type of a map lacks in the release.
func checkKey(holder value, key *document.Node) {
	o, known := holder.o, holder.schema.Field(key.Value) != nil
	if known && o.Release == 0 {
		return
	}
	lifetime, release := holder.schema.FieldLifetime(key.Value), cmp.Or(o.Release, kinds.OldestSupported)
	switch {
	case lifetime == kinds.Lifetime{}:
		if !known {
			o.Unknown(key)
		}
	case lifetime.Covers(release), o.Release == 0 && lifetime.Removed > release:
	case release < lifetime.Added:
		o.Report(key, rules.FieldUnknown.New("%s has %s, which Kubernetes knows only since %s, and %s rejects or drops", o, o.Field(key), lifetime.Added, release).
			WithHint("remove it, or upgrade the cluster first"))
	default:
		o.Report(key, rules.FieldUnknown.New("%s has %s, which Kubernetes removed in %s, and now rejects or drops", o, o.Field(key), lifetime.Removed).
			WithHint("remove it"))
	}
}
