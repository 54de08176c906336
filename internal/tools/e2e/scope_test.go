//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/kinds"
)

func TestScopeAgreesWithDiscovery(t *testing.T) {
	// An API that is switched on is still not served while its feature gate is off.
	c := startCluster(t, "--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true")
	scopes := map[string]kinds.Scope{"true": kinds.Namespaced, "false": kinds.Cluster}
	catalog := kinds.New(nil, nil)
	served, alpha := 0, 0
	for line := range strings.Lines(c.kubectl("api-resources", "--no-headers")) {
		// The columns are NAME, SHORTNAMES (often empty), APIVERSION, NAMESPACED and KIND.
		columns := strings.Fields(line)
		if len(columns) < 4 || scopes[columns[len(columns)-2]] == kinds.Unknown {
			t.Fatalf("cannot read the row %q", line)
		}
		columns = columns[len(columns)-3:]
		apiVersion, want, gk := columns[0], scopes[columns[1]], kinds.GroupKind{Kind: columns[2]}
		if group, _, ok := strings.Cut(apiVersion, "/"); ok {
			gk.Group = group
		}
		if got := catalog.Scope(gk); got != want || !kinds.Builtin(gk) {
			t.Errorf("%s %s: got %s (built in: %t), but the server says %s", apiVersion, gk.Kind, got, kinds.Builtin(gk), want)
		}
		if served++; strings.Contains(apiVersion, "alpha") {
			alpha++
		}
	}
	t.Logf("compared %d kinds, %d of them alpha", served, alpha)
	if served < 60 || alpha == 0 {
		t.Error("the server does not list all its APIs")
	}
}
