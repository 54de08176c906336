package validatenamespace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

func (v *validator) checkReferences(r *document.Resource) {
	needsNamespaces := kinds.Of(r) == kinds.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRoleBinding"}
	// What Flux's own objects name is judged on the whole cluster, where all of it is known.
	judgedElsewhere := v.Target.Applier == function.Flux && strings.HasSuffix(r.Group(), ".toolkit.fluxcd.io")
	for _, ref := range v.Index().References(r) {
		switch target := ref.Target; {
		case needsNamespaces && ref.Holder != nil && (ref.Node == nil || target.Namespace == ""):
			v.checkSubject(r, ref)
		case kinds.Placeholder(target.Namespace):
			if ref.Holder != nil && ref.Node != nil {
				v.reportPlaceholder(r, ref.Node)
			}
		case judgedElsewhere && ref.Holder != nil:
		case target.Name != "" && target.Name != "default" && target.Namespace != "" && target.GroupKind != (kinds.GroupKind{Group: "*", Kind: "*"}):
			v.checkTarget(r, ref)
		}
	}
}

func (v *validator) checkSubject(r *document.Resource, ref index.Reference) {
	if _, n := document.Entry(ref.Holder, "namespace"); document.TypeOf(n) == document.Map {
		v.reportPlaceholder(r, n)
		return
	}
	f := ruleSubject.New("%s names the ServiceAccount %q without a namespace, which the API server rejects", r, ref.Target.Name).
		WithHint("add its namespace to the subject")
	account := v.anywhere(ref.Target)
	switch namespace := v.namespaceOf(account); {
	case account != nil && v.Target.NamespaceReplaced:
		// The subject follows the kustomization's `namespace:`.
		return
	case namespace != "":
		f = f.WithHint("add `namespace: %s` to the subject", namespace).WithGuess(r.SetEdit(ref.Holder, namespace, "namespace"))
	case account != nil && v.Target.Open():
		// A kustomization's `namespace:` gives the account and the subject theirs together.
		f.Severity = finding.Warning
	}
	v.Report(r, ref.Holder, v.Target.UnlessUnfinished(f))
}

func (v *validator) checkTarget(r *document.Resource, ref index.Reference) {
	found := v.onlyElsewhere(ref.Target)
	// A Service that forwards to its namesake elsewhere does not mean itself.
	if found == nil || found == r || v.Target.NamespaceReplaced || v.bindsNamesakes(found) {
		return
	}
	n, namespace := cmp.Or(ref.Node, ref.Holder), v.namespaceOf(found)
	f := ruleDangling.New("%s looks for %s %q in the namespace %q, but it is in %q", r, found.Kind(), found.Name(), ref.Target.Namespace, namespace).
		WithHint("name the namespace %q, unless an object outside this input is meant", namespace)
	// Only a bare namespace is repaired: the text around one may be secret.
	if document.Text(n) == ref.Target.Namespace {
		f = f.WithGuess(r.SetEdit(n, namespace))
	}
	v.Report(r, n, f)
}

// bindsNamesakes reports whether some binding names an account both where it is and in another
// namespace. Its author then knows of several accounts of that name.
func (v *validator) bindsNamesakes(account *document.Resource) bool {
	if v.namesakes == nil {
		v.namesakes = map[index.ID]bool{}
		for _, r := range v.Index().Objects() {
			v.noteNamesakes(r)
		}
	}
	return v.namesakes[v.Index().ID(account)]
}

func (v *validator) noteNamesakes(r *document.Resource) {
	first := map[string]index.ID{}
	for _, ref := range v.Index().References(r) {
		if ref.Target.Kind != "ServiceAccount" {
			continue
		}
		other, seen := first[ref.Target.Name]
		if !seen {
			first[ref.Target.Name] = ref.Target
		} else if other != ref.Target {
			v.namesakes[other], v.namesakes[ref.Target] = true, true
		}
	}
}

// namespaceOf returns the namespace that an object is applied to, or "" if that is not known or r is nil.
func (v *validator) namespaceOf(r *document.Resource) string {
	if r == nil || v.Index().Layers().Placed(r) || kinds.Placeholder(r.Namespace()) {
		return ""
	}
	return v.Index().ID(r).Namespace
}

func (v *validator) fits(target index.ID) func(*document.Resource) bool {
	return func(r *document.Resource) bool { return target.Fits(kinds.Of(r)) && v.Index().IsObject(r) }
}

// anywhere returns the first object of the target's kind and name, in whichever namespace, or nil.
func (v *validator) anywhere(target index.ID) *document.Resource {
	named := v.Index().Named(target.Name)
	if i := slices.IndexFunc(named, v.fits(target)); i >= 0 {
		return named[i]
	}
	return nil
}

// onlyElsewhere is [validator.anywhere] for a target that is surely not in the namespace it names.
func (v *validator) onlyElsewhere(target index.ID) *document.Resource {
	fits := v.fits(target)
	if slices.ContainsFunc(v.Index().NamedIn(target.Namespace, target.Name), fits) {
		return nil
	}
	kindAndName := index.ID{GroupKind: target.GroupKind, Name: target.Name}
	found, known := v.elsewhere[kindAndName]
	if !known {
		mayBeThere := func(r *document.Resource) bool { return fits(r) && v.namespaceOf(r) == "" }
		if !slices.ContainsFunc(v.Index().Named(target.Name), mayBeThere) {
			found = v.anywhere(target)
		}
		v.elsewhere[kindAndName] = found
	}
	isThere := func(r *document.Resource) bool { return r.Namespace() == target.Namespace }
	if found == nil || slices.ContainsFunc(v.Target.Beside.Find(found.Kind(), target.Name), isThere) {
		return nil
	}
	return found
}
