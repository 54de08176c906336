package setlabels

import (
	"fmt"
	"testing"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// everyPlace is a spec with each map that some kind has labels in.
const everyPlace = `
  selector: {matchLabels: {a: b}}
  podSelector: {matchLabels: {a: b}}
  ingress: [{from: [{podSelector: {matchLabels: {a: b}}}, {ipBlock: {}}]}]
  egress: [{to: [{podSelector: {matchLabels: {a: b}}}]}]
  volumeClaimTemplates: [{spec: {}}]
  jobTemplate: {spec: {selector: {matchLabels: {a: b}}}}
  template:
    spec:
      topologySpreadConstraints: [{labelSelector: {matchLabels: {a: b}}}]
      affinity:
        podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {a: b}}}]}
        podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{podAffinityTerm: {labelSelector: {matchLabels: {a: b}}}}]}
`

func TestAsKustomize(t *testing.T) {
	kinds := map[string]string{
		"Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "ReplicaSet": "apps/v1",
		"Service": "v1", "ReplicationController": "v1", "Pod": "v1", "Job": "batch/v1", "CronJob": "batch/v1",
		"PodDisruptionBudget": "policy/v1", "NetworkPolicy": "networking.k8s.io/v1", "Shelf": "example.com/v1",
	}
	for kind, apiVersion := range kinds {
		for _, spec := range []string{everyPlace, " {}\n"} {
			text := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: a}\nspec:%s", apiVersion, kind, spec)
			got := parse(t, text)
			config := parse(t, "{apiVersion: v1, kind: ConfigMap, data: {team: shop}}")
			Function.Apply(t.Context(), function.Input{Resources: []*document.Resource{got}, Config: config, Version: "v0.1"})
			if want := parse(t, withCommonLabels(t, text)); !document.Equal(got.Root, want.Root) {
				t.Errorf("got:\n%s\nkustomize gives:\n%s", document.Encode(got.Root), document.Encode(want.Root))
			}
		}
	}
}

func parse(t *testing.T, text string) *document.Resource {
	t.Helper()
	file, err := document.Parse("a.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Resources()[0]
}

func withCommonLabels(t *testing.T, object string) string {
	t.Helper()
	files := filesys.MakeFsInMemory()
	for name, text := range map[string]string{"a.yaml": object, "kustomization.yaml": "resources: [a.yaml]\nlabels: [{pairs: {team: shop}, includeSelectors: true}]"} {
		if err := files.WriteFile(name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, ".")
	if err != nil {
		t.Fatal(err)
	}
	return built.Resources()[0].MustYaml()
}
