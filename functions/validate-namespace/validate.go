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
	ruleOpen        = finding.Rule{ID: "namespace-left-open", Severity: finding.Warning, Summary: "Some objects have a namespace and others have none, and nothing tells how they are applied."}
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
		ruleMissing, ruleOpen, ruleForbidden, ruleInvalid, rulePlaceholder, ruleMisspelt, ruleNotAllowed, ruleUndeclared,
		ruleUnknown, ruleSubject, ruleDangling, ruleDuplicate, ruleDropped,
	},
	Run: run,
}

type validator struct {
	*function.Pass
	policy
	// declared holds the names of the Namespace objects, and of those that every cluster has.
	declared map[string]bool
	// nearest caches the declared name that each other one looks like a slip for.
	nearest map[string]string
	// elsewhere caches, for a kind and name, the first object that has them, or nil if the namespace of any is not known.
	elsewhere map[index.ID]*document.Resource
	// namesakes holds, once it is needed, the accounts that a binding lists beside one of the same name.
	namesakes map[index.ID]bool
}

func run(pass *function.Pass) {
	s := pass.Settings("namespace", "allowedNamespaces", "forbidDefault", "requireDeclared", function.NamespacedKinds, function.ClusterScopedKinds)
	v := &validator{Pass: pass, policy: readPolicy(s), declared: map[string]bool{}, nearest: map[string]string{}, elsewhere: map[index.ID]*document.Resource{}}
	pass.DeclareScopes(s.Scopes())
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
	var judged []*document.Resource
	for _, r := range pass.Objects() {
		// A kustomization will replace whatever namespace stands in an object that it places.
		if !pass.Index().Layers().Placed(r) && !pass.Configures(r) {
			v.checkNamespace(r)
			v.checkReferences(r)
			judged = append(judged, r)
		}
	}
	v.checkMissing(judged)
	v.checkIdentities()
	for _, r := range pass.Resources {
		v.checkLocalConfig(r)
	}
	pass.Summary = finding.Count(len(pass.Objects()), "object") + " checked"
}

func (v *validator) scope(r *document.Resource) kinds.Scope {
	return v.Index().Kinds().Scope(v.Index().ID(r).GroupKind)
}

// namespaceNode returns metadata.namespace as it is written, or nil if it is absent or empty.
func namespaceNode(r *document.Resource) *document.Node {
	_, n := document.Entry(document.Get(r.Root, "metadata"), "namespace")
	if kind := document.TypeOf(n); kind == document.Null || kind == document.String && document.Text(n) == "" {
		return nil
	}
	return n
}

// checkNamespace judges the namespace that an object has, or is.
func (v *validator) checkNamespace(r *document.Resource) {
	switch n := namespaceNode(r); {
	case n == nil:
	case v.scope(r) == kinds.Cluster:
		v.checkForbidden(r, n)
	case v.checkName(r, n):
		v.checkPolicy(r, n)
		v.checkDeclared(r, n)
	}
	_, name := document.Entry(document.Get(r.Root, "metadata"), "name")
	if name != nil && kinds.Of(r) == index.Namespace && v.checkName(r, name) {
		v.checkPolicy(r, name)
	}
}

func (v *validator) checkForbidden(r *document.Resource, n *document.Node) {
	// kubectl, Flux and Argo CD drop such a namespace.
	if v.Target.Applier != function.Listed && v.Target.Applier != function.Kpt {
		return
	}
	if r.NamespaceGiven() {
		return
	}
	v.Report(r, n, ruleForbidden.New("%s is cluster-scoped but has a namespace, which kpt live apply refuses", r).
		WithHint("remove metadata.namespace").WithFix(r.DeleteEdit(document.Get(r.Root, "metadata"), "namespace")))
}

func (v *validator) checkIdentities() {
	// Where nothing tells what is applied together, files are often alternatives, and one warning for each is enough.
	warned := map[string]bool{}
	for _, r := range v.Objects() {
		id := v.Index().ID(r)
		first := v.Index().Get(id)
		if first == r || id.Name == "" || v.Configures(r) || v.Configures(first) || index.Variants(v.Index().Layers(), first, r) {
			continue
		}
		where := "earlier"
		otherFile := first.Path != r.Path && first.Path != ""
		if otherFile {
			where = "in " + first.Path
		}
		f := ruleDuplicate.New("%s is also defined %s, so one would overwrite the other", r, where).WithHint("rename or remove one of them")
		// Argo CD syncs the last of them, and says so.
		if v.Target.Applier == function.ArgoCD {
			f.Severity = finding.Warning
		}
		if otherFile && v.Target.Open() {
			if warned[r.Path] {
				continue
			}
			f.Severity, warned[r.Path] = finding.Warning, true
		}
		v.Report(r, document.Get(r.Root, "metadata", "name"), f)
	}
}

func (v *validator) checkLocalConfig(r *document.Resource) {
	if !r.LocalConfig() {
		return
	}
	_, n := document.Entry(document.Get(r.Root, "metadata", "annotations"), document.LocalConfigAnnotation)
	text := document.Resolve(n).Value
	meant, _ := document.ParseBool(strings.ToLower(strings.TrimSpace(text)))
	if !meant && text != "1" && !v.Target.Excuses(n) {
		v.Report(r, n, ruleDropped.New("%s is never applied, because any local-config value but \"false\" keeps it local, %q included", r, text).
			WithHint(`remove the annotation to apply the object, or write "true" to keep it local`).WithGuess(r.SetEdit(n, "false")))
	}
}
