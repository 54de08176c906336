package function

import (
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// The configuration keys that declare the scope of kinds, each a list of Kind.group.
const (
	NamespacedKinds    = "namespacedKinds"
	ClusterScopedKinds = "clusterScopedKinds"
)

// Scopes returns the scopes that the settings declare.
func (s Settings) Scopes() map[kinds.GroupKind]kinds.Scope {
	scopes := map[kinds.GroupKind]kinds.Scope{}
	declare := func(key string, scope kinds.Scope) {
		for _, name := range s.List(key) {
			kind, group, _ := strings.Cut(name, ".")
			gk := kinds.GroupKind{Group: group, Kind: kind}
			if kind == "" || kind[0] < 'A' || kind[0] > 'Z' || strings.Contains(name, "/") || group == "" && !kinds.Builtin(gk) {
				s.Report(s.Get(key), ConfigInvalid.New("%q is not of the form Kind.group", name).WithHint("write it as in Shelf.shop.example.com"))
			} else if other, twice := scopes[gk]; twice && other != scope {
				s.Report(s.Get(key), ConfigInvalid.New("%q is declared both namespaced and cluster-scoped", name))
			}
			scopes[gk] = scope
		}
	}
	declare(NamespacedKinds, kinds.Namespaced)
	declare(ClusterScopedKinds, kinds.Cluster)
	return scopes
}

// ScopeHint says how to declare the scope of the kind of r.
func ScopeHint(r *document.Resource) string {
	return "add its CRD, or list " + kinds.Of(r).String() + " under " + NamespacedKinds + " or " + ClusterScopedKinds
}
