// Package validatenamespace reports missing, forbidden and invalid namespaces.
package validatenamespace

import (
	_ "embed"
	"fmt"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

//go:embed README.md
var readme string

var (
	ruleMissing   = finding.Rule{ID: "namespace-missing", Severity: finding.Error, Summary: "A namespaced object has no namespace."}
	ruleForbidden = finding.Rule{ID: "namespace-forbidden", Severity: finding.Error, Summary: "A cluster-scoped object has a namespace."}
	ruleInvalid   = finding.Rule{ID: "namespace-invalid", Severity: finding.Error, Summary: "A namespace is not a valid name."}
	ruleUnknown   = finding.Rule{ID: "scope-unknown", Severity: finding.Warning, Summary: "An object has no namespace, and nothing tells whether its kind needs one."}
)

// Function is validate-namespace.
var Function = &function.Function{
	Name:      "validate-namespace",
	Doc:       readme,
	Validator: true,
	Rules:     []finding.Rule{ruleMissing, ruleForbidden, ruleInvalid, ruleUnknown},
	Run:       run,
}

func run(pass *function.Pass) {
	catalog := pass.Kinds(pass.Settings(function.NamespacedKinds, function.ClusterScopedKinds).Scopes())
	for _, r := range pass.Objects() {
		_, value := document.Entry(document.Get(r.Root, "metadata"), "namespace")
		scope := catalog.Scope(kinds.Of(r))
		switch absent := document.TypeOf(value) == document.Null || document.TypeOf(value) == document.String && document.Text(value) == ""; {
		case absent && scope == kinds.Namespaced:
			metadata, _ := document.Entry(r.Root, "metadata")
			pass.Report(r, metadata, ruleMissing.New("%s has no namespace, so it would be applied to whichever one the client defaults to", r).
				WithHint("set metadata.namespace, or run set-namespace earlier in the pipeline"))
		case absent && scope == kinds.Unknown:
			pass.Report(r, document.Get(r.Root, "kind"), ruleUnknown.New("%s has no namespace, and nothing tells whether its kind needs one", r).
				WithHint("add its CRD, or list %s under %s or %s", function.KindName(r), function.NamespacedKinds, function.ClusterScopedKinds))
		case absent:
		case scope == kinds.Cluster:
			pass.Report(r, value, ruleForbidden.New("%s is cluster-scoped but has a namespace, which kpt live apply refuses", r).
				WithHint("remove metadata.namespace"))
		case document.TypeOf(value) != document.String || !kinds.ValidNamespace(document.Text(value)):
			pass.Report(r, value, ruleInvalid.New("%s has the invalid namespace %q", r, document.Text(value)).
				WithHint("write a string of at most 63 lower-case letters, digits and hyphens"))
		}
	}
	pass.Summary = fmt.Sprintf("%s checked", finding.Count(len(pass.Objects()), "object"))
}
