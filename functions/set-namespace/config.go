package setnamespace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize/fieldspec"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// packageContext is the name of the ConfigMap in which kpt keeps a package's name.
const packageContext = "kptfile.kpt.dev"

type config struct {
	namespace, matcher string
	// exact is set if only what is written in the namespace matcher moves.
	exact  bool
	fields []fieldspec.Spec
	scopes map[kinds.GroupKind]kinds.Scope
}

func readConfig(pass *function.Pass) *config {
	known := []string{"namespace", "namespaceMatcher", "additionalNamespaceFields", "fieldSpecs", function.NamespacedKinds, function.ClusterScopedKinds}
	s := pass.Settings(slices.Concat(known, foreignKeys(pass, known))...)
	key := "namespace"
	if s.Get(key) == nil && pass.Config != nil && pass.Config.Name() == packageContext {
		key = "name"
	}
	c := &config{namespace: s.Text(key), matcher: s.Text("namespaceMatcher"), scopes: s.Scopes()}
	c.fields = fieldspec.Read(s, "additionalNamespaceFields", "fieldSpecs")
	switch {
	case c.namespace == "" && !pass.Failed():
		s.Report(cmp.Or(s.Get(key), s.Node), function.ConfigInvalid.New("the configuration gives no namespace").WithHint("set the key %q", key))
	case c.namespace != "" && !kinds.ValidNamespace(c.namespace):
		f := function.ConfigInvalid.New("%q is not a valid namespace", c.namespace).WithHint("%s", kinds.NamespaceHint(c.namespace))
		if valid := kinds.SuggestNamespace(c.namespace); valid != "" {
			f = f.WithGuess(pass.Config.SetEdit(s.Get(key), valid))
		}
		s.Report(s.Get(key), f)
	}
	if pass.Pinned("v0.3") && !pass.Failed() {
		c.replaceOne(pass)
	}
	return c
}

// foreignKeys returns the keys of a ConfigMap that are plainly not meant for this function.
// The catalog ignores them, so packages share one ConfigMap with apply-setters.
func foreignKeys(pass *function.Pass, known []string) []string {
	if pass.Config == nil || pass.Config.Kind() != "ConfigMap" {
		return nil
	}
	data := document.Get(pass.Config.Root, "data")
	shared := pass.Config.Name() == packageContext || document.Get(data, "namespace") != nil && pass.Config.LocalConfig()
	var keys []string
	for key := range document.Fields(data) {
		if shared && finding.Nearest(key.Value, known) == "" {
			keys = append(keys, key.Value)
		}
	}
	return keys
}

// matches reports whether a resource, which is now in or is itself the namespace current, is to move.
func (c *config) matches(r *document.Resource, current string) bool {
	if c.exact {
		return current == c.matcher
	}
	return c.matcher == "" || c.matcher == cmp.Or(current, "default") || c.matcher == origin(r)
}

// upstreamIdentifier is the annotation in which kpt keeps GROUP|KIND|NAMESPACE|NAME of an object as it was fetched.
const upstreamIdentifier = "internal.kpt.dev/upstream-identifier"

// origin returns the namespace that r had in the upstream package, or "".
func origin(r *document.Resource) string {
	parts := strings.Split(strings.TrimSpace(document.Text(r.Annotation(upstreamIdentifier))), "|")
	switch {
	case len(parts) != 4:
		return ""
	case kinds.Of(r) == index.Namespace:
		return parts[3]
	}
	return parts[2]
}
