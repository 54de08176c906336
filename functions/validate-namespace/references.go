package validatenamespace

import (
	"cmp"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

func (v *validator) checkReferences(r *document.Resource, id index.ID) {
	for _, ref := range index.Find(r) {
		target := ref.Target
		switch isSubject := id.Group == "rbac.authorization.k8s.io" && ref.Holder != nil; {
		case isSubject && id.Kind == "ClusterRoleBinding" && (ref.Node == nil || target.Namespace == ""):
			f := ruleSubject.New("%s names the ServiceAccount %q without a namespace, which the API server rejects", r, target.Name).
				WithHint("add its namespace to the subject")
			if account, ok := v.objects().Anywhere(target); ok && account.Namespace != "" {
				f = f.WithHint("add `namespace: %s` to the subject", account.Namespace)
			}
			v.Report(r, ref.Holder, f)
		case ref.Holder != nil && ref.Node != nil && kinds.Placeholder(target.Namespace):
			v.checkName(r, ref.Node)
		case target.Name != "" && target.Name != "default" && target.Namespace != "" && target.GroupKind != (kinds.GroupKind{Group: "*", Kind: "*"}):
			v.checkTarget(r, ref)
		}
	}
}

func (v *validator) checkTarget(r *document.Resource, ref index.Reference) {
	target, unplaced := ref.Target, ref.Target
	unplaced.Namespace = ""
	found, ok := v.objects().Anywhere(target)
	if !ok || v.objects().Has(target) || v.objects().Has(unplaced) {
		return
	}
	n := cmp.Or(ref.Node, ref.Holder)
	f := ruleDangling.New("%s looks for %s %q in the namespace %q, but it is in %q", r, found.Kind, found.Name, target.Namespace, found.Namespace).
		WithHint("name the namespace %q, unless an object outside this input is meant", found.Namespace)
	// Only a bare namespace is proposed: the text around one may be secret.
	if document.Text(n) == target.Namespace {
		f.Proposed = found.Namespace
	}
	v.Report(r, n, f)
}

func (v *validator) objects() *index.Set {
	if v.index == nil {
		v.index = &index.Set{}
		for _, r := range v.Objects() {
			id := index.IDOf(r)
			if v.Layers().Placed(r) {
				id.Namespace = ""
			}
			v.index.Add(id)
		}
	}
	return v.index
}
