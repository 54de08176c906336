package kinds

import (
	"os"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
)

func parse(t testing.TB, text string) []*document.Resource {
	t.Helper()
	file, err := document.Parse("input.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Resources()
}

// The file is what discovery lists on a Kubernetes 1.34 API server.
func TestScopesAgreeWithDiscovery(t *testing.T) {
	data, err := os.ReadFile("testdata/scopes-1.34.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
	if len(rows) != 86 {
		t.Fatalf("read %d rows, want 86", len(rows))
	}
	c := New(nil, nil)
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		gk, want := GroupKind{cells[0], cells[2]}, Cluster
		if strings.TrimSpace(cells[3]) == "true" {
			want = Namespaced
		}
		if got := c.Scope(gk); got != want || !Builtin(gk) {
			t.Errorf("%v: scope %v, built-in %t; want %v, true", gk, got, Builtin(gk), want)
		}
	}
}

func TestScopeWithoutInput(t *testing.T) {
	for _, test := range []struct {
		group, kind string
		want        Scope
		builtin     bool
	}{
		{"extensions", "Ingress", Namespaced, true},
		{"policy", "PodSecurityPolicy", Cluster, true},
		{"core", "Pod", Unknown, false},
		{"", "pod", Unknown, false},
		{"apps", "DeploymentSpec", Unknown, false},
		{"iam.cnrm.cloud.google.com", "IAMPolicyMember", Namespaced, false},
		{"core.cnrm.cloud.google.com", "ConfigConnector", Cluster, false},
		{"core.cnrm.cloud.google.com", "ConfigConnectorContext", Namespaced, false},
		{"customize.core.cnrm.cloud.google.com", "NotYetInvented", Unknown, false},
		{"iam.notcnrm.cloud.google.com", "IAMPolicyMember", Unknown, false},
		{"constraints.gatekeeper.sh", "K8sRequiredLabels", Cluster, false},
		{"cert-manager.io", "ClusterIssuer", Cluster, false},
		{"cert-manager.io", "NotYetInvented", Unknown, false},
		{"cluster.x-k8s.io", "ClusterClass", Namespaced, false},
		{"gateway.networking.k8s.io", "GatewayClass", Cluster, false},
		{"cloud.google.com", "BackendConfig", Namespaced, false},
		{"kpt.dev", "ResourceGroup", Namespaced, false},
		{"", "", Unknown, false},
	} {
		gk := GroupKind{test.group, test.kind}
		for _, c := range []*Catalog{nil, {}, New(nil, nil)} {
			if got := c.Scope(gk); got != test.want || c.Inferred(gk) || Builtin(gk) != test.builtin {
				t.Errorf("%v: scope %v, inferred %t, built-in %t; want %v, false, %t", gk, got, c.Inferred(gk), Builtin(gk), test.want, test.builtin)
			}
		}
	}
}

func TestScopeTakesTheFirstSourceThatKnows(t *testing.T) {
	const v1 = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition"
	resources := parse(t, `
apiVersion: v1
kind: List
items:
- {`+v1+`, spec: {group: a.dev, names: {kind: Declared}, scope: Namespaced}}
- {`+v1+`, spec: {group: a.dev, names: {kind: Defined}, scope: Cluster}}
- {`+v1+`, spec: {group: a.dev, names: {kind: Misspelt}, scope: cluster}}
- {`+v1+`, spec: {group: a.dev, names: {kind: Unscoped}}}
- {`+v1+`, spec: {group: a.dev, names: {kind: Patched}}}
- {`+v1+`, spec: {group: a.dev, names: {kind: Patched}, scope: Cluster}}
- {`+v1+`, spec: {group: cert-manager.io, names: {kind: Issuer}, scope: Cluster}}
- {`+v1+`, spec: {names: {kind: Pod}, scope: Cluster}}
- {apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition, spec: {group: a.dev, names: {kind: Legacy}}}
- {apiVersion: b.dev/v1, kind: CustomResourceDefinition, spec: {group: a.dev, names: {kind: Foreign}, scope: Cluster}}
- {apiVersion: a.dev/v1, kind: Defined, metadata: {namespace: shop}}
- {apiVersion: v1, kind: Node, metadata: {namespace: shop}}
- {apiVersion: a.dev/v1, kind: Seen, metadata: {name: bare}}
- {apiVersion: a.dev/v2, kind: Seen, metadata: {namespace: shop}}
- {apiVersion: a.dev/v1, kind: Bare, metadata: [a]}
- {apiVersion: a.dev/v1, kind: Local, metadata: {namespace: shop, annotations: {config.kubernetes.io/local-config: "true"}}}
`)
	c := New(resources, map[GroupKind]Scope{{"a.dev", "Declared"}: Cluster, {"", "Secret"}: Unknown})
	for _, test := range []struct {
		group, kind   string
		want          Scope
		inferred, crd bool
	}{
		{"a.dev", "Declared", Cluster, false, true},
		{"a.dev", "Defined", Cluster, false, true},
		{"a.dev", "Misspelt", Unknown, false, true},
		{"a.dev", "Unscoped", Unknown, false, true},
		{"a.dev", "Patched", Cluster, false, true},
		{"a.dev", "Legacy", Namespaced, false, true},
		{"a.dev", "Foreign", Unknown, false, false},
		{"cert-manager.io", "Issuer", Cluster, false, true},
		{"", "Pod", Namespaced, false, false},
		{"", "Secret", Namespaced, false, false},
		{"", "Node", Cluster, false, false},
		{"a.dev", "Seen", Namespaced, true, false},
		{"a.dev", "Bare", Unknown, false, false},
		{"a.dev", "Local", Unknown, false, false},
	} {
		gk := GroupKind{test.group, test.kind}
		if got := c.Scope(gk); got != test.want || c.Inferred(gk) != test.inferred || (c.CRD(gk) != nil) != test.crd {
			t.Errorf("%v: scope %v, inferred %t, CRD %v; want %v, %t, %t", gk, got, c.Inferred(gk), c.CRD(gk), test.want, test.inferred, test.crd)
		}
	}
}

func TestScopeTablesAreWellFormed(t *testing.T) {
	seen := map[GroupKind]bool{}
	for line := range strings.Lines(builtinText + removedText + operatorsText) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		if len(words) < 3 || parseScope(words[2]).String() != words[2] {
			t.Fatalf("malformed line %q", line)
		}
		gk := GroupKind{words[0], words[1]}
		if seen[gk] {
			t.Errorf("%v is listed twice", gk)
		}
		seen[gk] = true
	}
}
