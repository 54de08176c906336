package applysetters

import (
	"slices"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

func TestCases(t *testing.T) { functiontest.Cases(t, Function) }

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
