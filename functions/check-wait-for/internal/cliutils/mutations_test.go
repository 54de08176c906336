package cliutils

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/cli-utils/pkg/jsonpath"
	"sigs.k8s.io/yaml"

	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

// A target path draws an error exactly when cli-utils does not find one field by it.
func FuzzTargetPath(f *testing.F) {
	for _, seed := range []string{
		"", "$", "@.spec.my-label", "$.spec.items.0", "$.spec.items.length", ".spec.port", "{.spec.port}", "$.spec.items[*]", "$..port",
		"$.spec.items[?(@.name=='a')].ok", "$.spec['a.b']", "$.spec.items[-1:]", "$.spec.items[(@.length-1)]", "$.spec.none", "$.spec.items[?(@.n>1.2)]", "$[",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if strings.Contains(strings.ToLower(path), "rand") || strings.ContainsFunc(path, func(r rune) bool { return r > '~' }) {
			t.Skip("the path has no fixed answer, or does not come through YAML as it is")
		}
		annotation := `[{sourceRef: {kind: Namespace, name: a}, sourcePath: $.metadata.name, targetPath: ` + asText(t, path) + "}]"
		manifest := fmt.Sprintf(`apiVersion: example.com/v1
kind: Widget
metadata: {name: a, annotations: {config.kubernetes.io/apply-time-mutation: %s}}
spec: {my-label: a, a.b: c, port: 80, none: null, empty: [], items: [{name: a, ok: true}, {name: b, "n": 1.5}]}
`, asText(t, annotation))
		var fields map[string]any
		if err := yaml.Unmarshal([]byte(manifest), &fields); err != nil {
			t.Fatal(err)
		}
		found := func() int {
			defer func() { _ = recover() }() // a panic finds nothing
			values, _ := jsonpath.Get(fields, path)
			return len(values)
		}()
		_, outcome := functiontest.Apply(t, checked, map[string]string{"input.yaml": manifest + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n"})
		if finding.Failed(outcome.Findings) != (found != 1) {
			t.Errorf("cli-utils finds %d fields by %q, and we say\n%s", found, path, functiontest.Text(outcome.Findings))
		}
	})
}

func TestProposalReplacesOnlyTheFaultyPath(t *testing.T) {
	const annotation = "- sourcePath: $.data.a\n  targetPath: .data.ab\n- TargetPath: '%s'\n"
	if got, want := replacePath(fmt.Sprintf(annotation, ".data.a"), "targetPath", ".data.a", "$.data.a"), fmt.Sprintf(annotation, "$.data.a"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
