package normalizepatches

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/internal/explain/manual"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

func TestCases(t *testing.T) { functiontest.Cases(t, Function) }

func TestREADME(t *testing.T) {
	f := *Function
	f.Rules = slices.DeleteFunc(slices.Clone(f.Rules), func(r finding.Rule) bool { return r.ID == ruleBlind.ID })
	functiontest.Examples(t, &f)
}

// Only a ResourceList shows who calls, so this example goes over the wire.
func TestREADMEUnderKustomize(t *testing.T) {
	const list = `apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: a
    annotations:
      kustomize.config.k8s.io/id: "kind: ConfigMap"
`
	want := manual.ExampleIn(manual.Section(readme, ruleBlind.ID)).Output
	for input, fires := range map[string]bool{list: true, strings.Replace(list, "kustomize.config.k8s.io", "example.com", 1): false} {
		var stdout, stderr bytes.Buffer
		status := function.Serve(Function, nil, strings.NewReader(input), &stdout, &stderr)
		if status != 0 || strings.Contains(stderr.String(), want) != fires || !strings.HasPrefix(stdout.String(), input) {
			t.Errorf("%s\ngives status %d and\n%s%s", input, status, &stderr, &stdout)
		}
	}
}
