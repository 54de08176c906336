package applysetters

import (
	"slices"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

func TestCases(t *testing.T) { functiontest.Cases(t, Function) }

func TestManyResourcesAreSetAlike(t *testing.T) {
	const count, item = 1500, "- apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: a}\n  data:\n    env: dev # kpt-set: ${env}\n"
	// One stray marker stands where the resources could be cut into parts.
	list := "apiVersion: v1\nkind: List\nitems:\n" + strings.Repeat(item, 512) + "# kpt-set: ${env}\n" + strings.Repeat(item, count-512)
	files, outcome := functiontest.Apply(t, Function, map[string]string{"a.yaml": list, "config.yaml": "{apiVersion: v1, kind: ConfigMap, data: {env: prod}}"})
	if files["a.yaml"] != strings.ReplaceAll(list, "dev", "prod") || len(outcome.Findings) != 1 {
		t.Errorf("%d of %d fields are set, with the findings:\n%s", strings.Count(files["a.yaml"], "prod"), count, functiontest.Text(outcome.Findings))
	}
}

func TestREADME(t *testing.T) { functiontest.Examples(t, Function) }

// This is no txtar case, because those drop the comments around a resource on their way over the wire.
func TestMarkersAroundResource(t *testing.T) {
	const resource = "# kpt-set: ${v}\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n\n# kpt-set: ${v}\n"
	_, outcome := functiontest.Apply(t, Function, map[string]string{"input.yaml": resource + "---\n" + resource})
	var lines []int
	for _, f := range outcome.Findings {
		if f.Rule == ruleMarker.ID {
			lines = append(lines, f.Line)
		}
	}
	if want := []int{1, 6, 8, 13}; !slices.Equal(lines, want) {
		t.Errorf("stray markers are reported on lines %v, want %v", lines, want)
	}
}
