package check

import (
	"cmp"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// The validators' rules whose weight depends on how a set is applied.
const (
	namespaceMissing     = "namespace-missing"
	namespaceForbidden   = "namespace-forbidden"
	namespacePlaceholder = "namespace-placeholder"
	scopeUnknown         = "scope-unknown"
	objectDuplicate      = "object-duplicate"
	dependencyExternal   = "dependency-external"
)

// soften turns the errors of some rules into warnings.
func soften(findings []finding.Finding, rules ...string) {
	for i, f := range findings {
		if f.Severity == finding.Error && slices.Contains(rules, f.Rule) {
			findings[i].Severity = finding.Warning
		}
	}
}

func without(findings []finding.Finding, rules ...string) []finding.Finding {
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return slices.Contains(rules, f.Rule) })
}

// softenUnfinished allows for a mutator that was not run, and might have set these things right.
func softenUnfinished(findings []finding.Finding) {
	soften(findings, namespaceMissing, namespacePlaceholder, dependencyExternal, "subject-namespace-missing")
}

// oncePerKind keeps the first finding of an unknown scope for each kind.
func oncePerKind(findings []finding.Finding) []finding.Finding {
	seen := map[finding.Resource]bool{}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		if f.Rule != scopeUnknown || f.Resource == nil {
			return false
		}
		kind := finding.Resource{APIVersion: f.Resource.APIVersion, Kind: f.Resource.Kind}
		again := seen[kind]
		seen[kind] = true
		return again
	})
}

// forKubectl weighs findings for a set that kubectl or its like applies, and not kpt. Those
// drop the namespace of a cluster-scoped object, and take one from -n. If the whole set counts
// on that, it returns the one warning that says so too, at the first object that it concerns.
func forKubectl(findings []finding.Finding, resources []*document.Resource) (rest []finding.Finding, open *finding.Finding) {
	soften(findings, namespaceForbidden)
	first := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Rule == namespaceMissing && !f.Ignored })
	if first < 0 || slices.ContainsFunc(resources, func(r *document.Resource) bool {
		// An object in "default" is where those without a namespace go too.
		return !r.LocalConfig() && (cmp.Or(r.Namespace(), "default") != "default" || kinds.Of(r) == index.Namespace)
	}) {
		return oncePerKind(findings), nil
	}
	f := NoNamespace.New("no object here has a namespace of its own, so they go to whichever one the client defaults to").
		WithHint("apply with kubectl -n, or set the namespace").At(findings[first].Position)
	f.Excerpt = findings[first].Excerpt
	f.Ignored = slices.ContainsFunc(resources, func(r *document.Resource) bool { return slices.Contains(r.IgnoredRules(), f.Rule) })
	return without(findings, namespaceMissing, scopeUnknown), &f
}
