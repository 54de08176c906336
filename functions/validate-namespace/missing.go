package validatenamespace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kpt/marker"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// checkMissing judges the objects that have no namespace.
func (v *validator) checkMissing(objects []*document.Resource) {
	if v.Target.SuppliesNamespace() {
		return
	}
	var missing, unknown, placed []*document.Resource
	for _, r := range objects {
		switch scope := v.scope(r); {
		case scope == kinds.Cluster:
		case namespaceNode(r) != nil:
			placed = append(placed, r)
		case scope == kinds.Namespaced:
			missing = append(missing, r)
		default:
			unknown = append(unknown, r)
		}
	}
	v.reportUnknown(unknown)
	common := v.commonNamespace(placed)
	var open []*document.Resource
	for _, r := range missing {
		switch {
		// The step that was not run may well be the one that sets namespaces. Only a hang is worth the doubt.
		case v.Target.Unfinished && v.Target.Applier != function.Listed && !index.IsConfigConnector(kinds.Of(r)):
		case !v.Target.Open():
			v.reportMissing(r, v.Target.Applier, common)
		case isBlueprint(r):
			v.reportMissing(r, function.Kpt, common)
		case !slices.Contains(r.IgnoredRules(), ruleMissing.ID):
			open = append(open, r)
		}
	}
	waives := func(r *document.Resource) bool { return slices.Contains(r.IgnoredRules(), ruleOpen.ID) }
	// Where most of many have none, the set is meant for kubectl -n, and the others are its exceptions.
	const many = 5
	isMeant := v.Target.NamespaceLikely || len(open) >= many && len(open) > len(placed)
	if i := slices.IndexFunc(placed, showsIntent); i >= 0 && len(open) > 0 && !isMeant && !slices.ContainsFunc(objects, waives) {
		v.reportOpen(open, placed[i])
	}
}

// showsIntent reports whether an object's namespace looks like the one that those beside it are
// meant for. An operator's objects often belong in the operator's, and a binding in Kubernetes's own.
func showsIntent(r *document.Resource) bool {
	kind := kinds.Of(r)
	return (kinds.Builtin(kind) || index.IsConfigConnector(kind)) && r.Namespace() != "default" && !strings.HasPrefix(r.Namespace(), "kube-")
}

// isBlueprint reports whether r is a Config Connector object in a file with kpt's setters, which
// shows its applier even where the Kptfile is not at hand.
func isBlueprint(r *document.Resource) bool {
	return r.Origin == nil && index.IsConfigConnector(kinds.Of(r)) && len(marker.Offsets(r.File.Source())) > 0
}

// commonNamespace returns the namespace of all the objects, or "" if they differ or it is not one to spread.
func (v *validator) commonNamespace(placed []*document.Resource) string {
	if len(placed) == 0 {
		return ""
	}
	name := placed[0].Namespace()
	differs := func(r *document.Resource) bool { return r.Namespace() != name }
	if slices.ContainsFunc(placed, differs) || !kinds.ValidNamespace(name) || !v.allows(name) {
		return ""
	}
	return name
}

func (v *validator) reportMissing(r *document.Resource, applier function.Applier, common string) {
	effect, remedy := "it would be applied to whichever one the client defaults to", "run set-namespace earlier in the pipeline"
	switch applier {
	case function.Kpt:
		remedy = "add set-namespace to the Kptfile's pipeline"
	case function.Flux:
		effect, remedy = "Flux fails to apply it", "targetNamespace in the Flux Kustomization"
	case function.ArgoCD:
		effect, remedy = "Argo CD fails to sync it", "destination.namespace in the Application"
	case function.Unknown:
		remedy = "`namespace:` in the kustomization"
		if r.Origin == nil {
			remedy = "apply with kubectl -n and say so with --namespace"
		}
	}
	f := ruleMissing.New("%s has no namespace, so %s", r, effect).WithHint("set metadata.namespace, or %s", remedy)
	f.Field = "metadata.namespace"
	// People also give cluster-scoped objects a namespace, which these two appliers drop.
	if (applier == function.Flux || applier == function.ArgoCD) && v.Index().Kinds().Inferred(kinds.Of(r)) {
		f.Severity = finding.Warning
	}
	key, metadata := document.Entry(r.Root, "metadata")
	if common != "" && v.hasRoom(r, common) && document.TypeOf(metadata) == document.Map {
		f = f.WithGuess(r.SetEdit(metadata, common, "namespace"))
	}
	v.Report(r, key, v.Target.UnlessUnfinished(f))
}

func (v *validator) reportOpen(open []*document.Resource, placed *document.Resource) {
	r, subject := open[0], open[0].String()+" has"
	if len(open) > 1 {
		subject = fmt.Sprintf("%s and %s have", r, finding.Count(len(open)-1, "more object"))
	}
	f := ruleOpen.New("%s no namespace, while %s has one, so they may be applied to different ones", subject, placed).
		WithHint("set metadata.namespace, or apply with kubectl -n and say so with --namespace")
	if r.Origin != nil {
		f.Hint = "set metadata.namespace, or `namespace:` in the kustomization"
	}
	key, _ := document.Entry(r.Root, "metadata")
	v.Report(r, key, f)
}

// reportUnknown tells a user who asked for this function of each object. For any other, a kind is one gap in the check.
func (v *validator) reportUnknown(objects []*document.Resource) {
	told := map[kinds.GroupKind]bool{}
	for _, r := range objects {
		kind := kinds.Of(r)
		if told[kind] || slices.Contains(r.IgnoredRules(), ruleUnknown.ID) {
			continue
		}
		f := ruleUnknown.New("%s has no namespace, and nothing tells whether its kind needs one", r).WithHint("%s", function.ScopeHint(r))
		if v.Target.Applier != function.Listed {
			f.Severity, f.Gap = finding.Info, finding.Gap{What: "unknown kind", Name: kind.String()}
			told[kind] = true
		}
		v.Report(r, document.Get(r.Root, "kind"), f)
	}
}
