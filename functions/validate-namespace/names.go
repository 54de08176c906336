package validatenamespace

import (
	"maps"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// policy is what the configuration demands of namespaces. With none allowed, all are.
type policy struct {
	allowed                        []string
	forbidDefault, requireDeclared bool
}

func readPolicy(s function.Settings) policy {
	p := policy{allowed: s.List("allowedNamespaces"), forbidDefault: s.Bool("forbidDefault"), requireDeclared: s.Bool("requireDeclared")}
	if expected := s.Text("namespace"); expected != "" && !slices.Contains(p.allowed, expected) {
		p.allowed = append(p.allowed, expected)
	}
	for _, name := range p.allowed {
		key := "allowedNamespaces"
		if name == document.Text(s.Get("namespace")) {
			key = "namespace"
		}
		if !kinds.ValidNamespace(name) {
			s.Report(s.Get(key), function.ConfigInvalid.New("%q is not a valid namespace", name).WithHint("%s", kinds.NamespaceHint(name)))
		}
	}
	return p
}

func (p policy) allows(name string) bool {
	return (!p.forbidDefault || name != "default") && (len(p.allowed) == 0 || slices.Contains(p.allowed, name))
}

// checkName reports whether n is a valid namespace, and if not, why.
func (v *validator) checkName(r *document.Resource, n *document.Node) bool {
	name := document.Text(n)
	switch kind := document.TypeOf(n); {
	case kind == document.Map, kinds.Placeholder(name): // YAML reads {{ .Namespace }} as a map
		v.reportPlaceholder(r, n)
	case kind != document.String:
		f := ruleInvalid.New("%s has %s in %s, where Kubernetes needs a string", r, kind, r.FieldPath(n)).WithHint("put the name in quotes")
		if kinds.ValidNamespace(name) {
			f = f.WithFix(r.SetEdit(n, name))
		}
		v.Report(r, n, f)
	case !kinds.ValidNamespace(name):
		f := ruleInvalid.New("%s names the namespace %q, which the API server rejects", r, name).WithHint("%s", kinds.NamespaceHint(name))
		if valid := kinds.SuggestNamespace(name); valid != "" {
			f = f.WithGuess(r.SetEdit(n, valid))
		}
		v.Report(r, n, f)
	default:
		return true
	}
	return false
}

func (v *validator) reportPlaceholder(r *document.Resource, n *document.Node) {
	if v.Target.FillsPlaceholders() {
		return
	}
	f := rulePlaceholder.New("%s has a placeholder in %s, which nothing has expanded", r, r.FieldPath(n)).WithHint("write the namespace")
	switch v.Target.Applier {
	case function.Listed, function.Kpt:
		f.Hint += ", or fill it in with a setter or set-namespace"
	case function.Flux:
		f.Hint += ", or define the variable under postBuild in the Flux Kustomization"
	case function.ArgoCD:
		f.Hint += ", or leave it to destination.namespace in the Application"
	}
	v.Report(r, n, v.Target.UnlessUnfinished(f))
}

func (v *validator) checkPolicy(r *document.Resource, n *document.Node) {
	switch name := document.Text(n); {
	case v.allows(name):
	case v.forbidDefault && name == "default":
		v.Report(r, n, ruleNotAllowed.New("%s uses the namespace \"default\", which the configuration forbids", r).
			WithHint("give it a namespace of its own"))
	default:
		f := ruleNotAllowed.New("%s uses the namespace %q, which the configuration does not allow", r, name).
			WithHint("%s", finding.Suggest(name, v.allowed))
		if len(v.allowed) == 1 && v.hasRoom(r, v.allowed[0]) {
			f = f.WithGuess(r.SetEdit(n, v.allowed[0]))
		}
		v.Report(r, n, f)
	}
}

func (v *validator) checkDeclared(r *document.Resource, n *document.Node) {
	name := document.Text(n)
	if v.declared[name] {
		return
	}
	var f finding.Finding
	near := v.slipFor(name)
	switch {
	case v.requireDeclared:
		f = ruleUndeclared.New("%s is in the namespace %q, which no Namespace object declares", r, name).WithHint("add the Namespace")
	case near != "" && !slices.Contains(v.allowed, name) && len(v.Target.Beside.Find(index.Namespace.Kind, name)) == 0:
		f = ruleMisspelt.New("%s is in the namespace %q, which is not declared, while %q is", r, name, near)
	default:
		return
	}
	if near != "" {
		f = f.WithHint("did you mean %q?", near)
	}
	if near != "" && v.hasRoom(r, near) {
		f = f.WithGuess(r.SetEdit(n, near))
	}
	v.Report(r, n, f)
}

// hasRoom reports whether r could move to a namespace without meeting its twin.
func (v *validator) hasRoom(r *document.Resource, namespace string) bool {
	id := v.Index().ID(r)
	id.Namespace = namespace
	return v.Index().Get(id) == nil
}

// slipFor returns the declared namespace that name looks like a slip for, or "".
func (v *validator) slipFor(name string) string {
	const mostPairs = 1 << 20 // past this, looking for slips would dominate the run
	near, known := v.nearest[name]
	if known || len(v.nearest)*len(v.declared) > mostPairs {
		return near
	}
	near = finding.Nearest(name, slices.Sorted(maps.Keys(v.declared)))
	if near != "" && !isSlip(name, near) {
		near = ""
	}
	v.nearest[name] = near
	return near
}

// isSlip tells shop-prd for shop-prod from siblings such as team-a and team-b, or app and app-qa.
func isSlip(name, near string) bool {
	if strings.ReplaceAll(name, "-", "") == strings.ReplaceAll(near, "-", "") {
		return true
	}
	words, nearWords := strings.Split(name, "-"), strings.Split(near, "-")
	if len(words) != len(nearWords) || finding.SameButForDigits(name, near) {
		return false
	}
	for i, word := range words {
		if word != nearWords[i] && (max(len(word), len(nearWords[i])) < 4 || finding.Nearest(word, nearWords[i:i+1]) == "") {
			return false
		}
	}
	return true
}
