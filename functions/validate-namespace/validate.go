// Package validatenamespace reports missing, forbidden, invalid and dangling namespaces.
package validatenamespace

import (
	_ "embed"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

//go:embed README.md
var readme string

var (
	ruleMissing     = finding.Rule{ID: "namespace-missing", Severity: finding.Error, Summary: "A namespaced object has no namespace."}
	ruleForbidden   = finding.Rule{ID: "namespace-forbidden", Severity: finding.Error, Summary: "A cluster-scoped object has a namespace."}
	ruleInvalid     = finding.Rule{ID: "namespace-invalid", Severity: finding.Error, Summary: "A namespace is not a valid name."}
	rulePlaceholder = finding.Rule{ID: "namespace-placeholder", Severity: finding.Error, Summary: "A namespace is a variable that was never expanded."}
	ruleMisspelt    = finding.Rule{ID: "namespace-misspelt", Severity: finding.Warning, Summary: "A namespace nearly matches one that is declared."}
	ruleNotAllowed  = finding.Rule{ID: "namespace-not-allowed", Severity: finding.Error, Summary: "A namespace is not among those that the configuration allows."}
	ruleUndeclared  = finding.Rule{ID: "namespace-undeclared", Severity: finding.Error, Summary: "A namespace has no Namespace object, and the configuration requires one."}
	ruleUnknown     = finding.Rule{ID: "scope-unknown", Severity: finding.Warning, Summary: "An object has no namespace, and nothing tells whether its kind needs one."}
	ruleSubject     = finding.Rule{ID: "subject-namespace-missing", Severity: finding.Error, Summary: "A ClusterRoleBinding names a ServiceAccount without its namespace."}
	ruleDangling    = finding.Rule{ID: "reference-dangling", Severity: finding.Warning, Summary: "A reference names another namespace than the one its target is in."}
	ruleDuplicate   = finding.Rule{ID: "object-duplicate", Severity: finding.Error, Summary: "Two objects have one identity."}
	ruleDropped     = finding.Rule{ID: "object-dropped", Severity: finding.Warning, Summary: "A local-config value that reads as no keeps an object from being applied."}
)

// Function is validate-namespace.
var Function = &function.Function{
	Name:      "validate-namespace",
	Doc:       readme,
	Validator: true,
	Rules: []finding.Rule{
		ruleMissing, ruleForbidden, ruleInvalid, rulePlaceholder, ruleMisspelt, ruleNotAllowed, ruleUndeclared,
		ruleUnknown, ruleSubject, ruleDangling, ruleDuplicate, ruleDropped,
	},
	Run: run,
}

type validator struct {
	*function.Pass
	policy
	catalog *kinds.Catalog
	// declared holds the names of the Namespace objects, and of those that every cluster has.
	declared map[string]bool
	// nearest caches the declared name that each other one looks like a slip for.
	nearest map[string]string
	// index is built when the first reference is met.
	index *index.Set
}

func run(pass *function.Pass) {
	s := pass.Settings("namespace", "allowedNamespaces", "forbidDefault", "requireDeclared", function.NamespacedKinds, function.ClusterScopedKinds)
	v := &validator{Pass: pass, policy: readPolicy(s), catalog: pass.Kinds(s.Scopes()), declared: map[string]bool{}, nearest: map[string]string{}}
	if pass.Failed() {
		return
	}
	for _, name := range kinds.SystemNamespaces() {
		v.declared[name] = true
	}
	for _, r := range pass.Objects() {
		if kinds.Of(r) == index.Namespace {
			v.declared[r.Name()] = true
		}
	}
	seen := make(map[index.ID]*document.Resource, len(pass.Objects()))
	for _, r := range pass.Objects() {
		id := index.IDOf(r)
		v.checkIdentity(r, id, seen)
		// A kustomization will replace whatever namespace stands here.
		if !pass.Layers().Placed(r) {
			v.checkScope(r, id)
			v.checkReferences(r, id)
		}
	}
	for _, r := range pass.Resources {
		v.checkLocalConfig(r)
	}
	pass.Summary = finding.Count(len(pass.Objects()), "object") + " checked"
}

func (v *validator) checkScope(r *document.Resource, id index.ID) {
	metadataKey, metadata := document.Entry(r.Root, "metadata")
	_, value := document.Entry(metadata, "namespace")
	kind, scope := document.TypeOf(value), v.catalog.Scope(id.GroupKind)
	switch absent := kind == document.Null || kind == document.String && id.Namespace == ""; {
	case absent && scope == kinds.Namespaced:
		f := ruleMissing.New("%s has no namespace, so it would be applied to whichever one the client defaults to", r).
			WithHint("set metadata.namespace, or run set-namespace earlier in the pipeline")
		f.Field = "metadata.namespace"
		v.Report(r, metadataKey, f)
	case absent && scope == kinds.Unknown:
		v.Report(r, document.Get(r.Root, "kind"), ruleUnknown.New("%s has no namespace, and nothing tells whether its kind needs one", r).
			WithHint("%s", function.ScopeHint(r)))
	case absent:
	case scope == kinds.Cluster:
		v.Report(r, value, ruleForbidden.New("%s is cluster-scoped but has a namespace, which kpt live apply refuses", r).
			WithHint("remove metadata.namespace"))
	case v.checkName(r, value):
		v.checkPolicy(r, value)
		v.checkDeclared(r, value)
	}
	if _, name := document.Entry(metadata, "name"); id.GroupKind == index.Namespace && name != nil && v.checkName(r, name) {
		v.checkPolicy(r, name)
	}
}

func (v *validator) checkIdentity(r *document.Resource, id index.ID, seen map[index.ID]*document.Resource) {
	if v.catalog.Scope(id.GroupKind) == kinds.Cluster {
		id.Namespace = ""
	}
	first := seen[id]
	if first == nil {
		seen[id] = r
		return
	}
	if id.Name == "" || index.Variants(v.Layers(), first, r) {
		return
	}
	where := "earlier"
	if first.Path != r.Path && first.Path != "" {
		where = "in " + first.Path
	}
	v.Report(r, document.Get(r.Root, "metadata", "name"), ruleDuplicate.New("%s is also defined %s, so one would overwrite the other", r, where).
		WithHint("rename or remove one of them"))
}

func (v *validator) checkLocalConfig(r *document.Resource) {
	n := r.Annotation(document.LocalConfigAnnotation)
	if n == nil || !r.LocalConfig() {
		return
	}
	if meant, _ := document.ParseBool(strings.ToLower(strings.TrimSpace(n.Value))); !meant && n.Value != "1" {
		v.Report(r, n, ruleDropped.New("%s is never applied, because any local-config value but \"false\" keeps it local, %q included", r, n.Value).
			WithHint(`remove the annotation to apply the object, or write "true" to keep it local`).Propose("false"))
	}
}
