package flux

import (
	"cmp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// checkHealthChecks reports the entries of healthChecks that name what is not made.
func (c *cluster) checkHealthChecks() {
	made := c.madeInCluster()
	for _, n := range c.nodes {
		// With wait, Flux ignores the list.
		if n.dir == "" || !n.set.Whole() || document.IsTrue(spec(n.object, "wait")) || document.IsTrue(spec(n.object, "suspend")) {
			continue
		}
		for _, entry := range document.Items(spec(n.object, "healthChecks")) {
			target := id{n.remote, document.Text(entry, "kind"), document.Text(entry, "namespace"), document.Text(entry, "name")}
			if isUnknown(target.namespace+target.name) || c.makes(target) || made.has(target) {
				continue
			}
			if f, ok := c.explainHealthCheck(n, entry, target); ok {
				cmp.Or(n.parent, n).report(n.object.Locate(entry, f))
			}
		}
	}
}

// makes reports whether the cluster has an object. kustomize gives a namespace to kinds that have none.
func (c *cluster) makes(target id) bool {
	isClusterScoped := func(a *applied) bool { return new(kinds.Catalog).Scope(kinds.Of(a.Resource)) != kinds.Namespaced }
	return slices.ContainsFunc(c.byName[[2]string{target.kind, target.name}], func(a *applied) bool {
		return a.by.remote == target.remote && (a.Namespace() == target.namespace || target.namespace == "" || a.Namespace() == "" || isClusterScoped(a))
	})
}

// explainHealthCheck reports false if a chart or an operator may make the object.
func (c *cluster) explainHealthCheck(n *node, entry *document.Node, target id) (finding.Finding, bool) {
	f := HealthCheckMissing.New("%s checks the health of the %s %s, which its build does not make, so it times out", n.object, target.kind, target).
		WithHint("name an object of the build, or use wait: true").About(target.name)
	isFluxKind := strings.HasSuffix(document.GroupOf(document.Text(entry, "apiVersion")), groupSuffix)
	mayBeMade := func(n *node) bool { return !isFluxKind && slices.ContainsFunc(n.set.Objects, index.MakesOthers) }
	if !c.isWhole() || slices.ContainsFunc(c.nodes, mayBeMade) {
		f.Severity = finding.Warning
	}

	var names []string
	for _, object := range n.set.Objects {
		switch {
		case object.Kind() != target.kind:
		case object.Name() == target.name:
			return f.WithHint("it is in the namespace %q", object.Namespace()).WithGuess(n.object.SetEdit(entry, object.Namespace(), "namespace")), true
		case object.WrittenName() == target.name:
			return f.WithHint("the build renames it to %q; name that", object.Name()).WithGuess(n.object.SetEdit(entry, object.Name(), "name")), true
		default:
			names = append(names, object.Name())
		}
	}
	if near := finding.Nearest(target.name, names); near != "" && !mayBeMade(n) {
		return f.WithHint("did you mean %q?", near).WithGuess(n.object.SetEdit(entry, near, "name")), true
	}
	return f, isFluxKind || !slices.ContainsFunc(c.nodes, mayBeMade) && c.isWhole()
}
