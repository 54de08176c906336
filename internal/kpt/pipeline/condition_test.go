package pipeline

import (
	"strconv"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// renderWhen moves a ConfigMap to the namespace "new" if a condition holds.
func renderWhen(t *testing.T, condition, more string) *Result {
	t.Helper()
	return render(t, kptfile+"pipeline:\n  mutators:\n  - image: set-namespace\n    configMap: {namespace: new}\n    when: "+strconv.Quote(condition)+"\n"+more+
		"-- a.yaml --\n"+configMap("a")+"data: {size: 2Gi}\n-- b.yaml --\napiVersion: v1\nkind: Secret\nmetadata: {name: b, namespace: old}\n", Options{})
}

func TestConditionDecidesWhetherAStepRuns(t *testing.T) {
	for condition, runs := range map[string]bool{
		"":      true,
		"false": false,
		"resources.exists(r, r.kind == 'ConfigMap')":                                               true,
		"resources.exists(r, r.kind == 'Deployment')":                                              false,
		"resources.all(r, r.metadata.name.upperAscii() != 'B')":                                    false,
		"resources.exists(r, has(r.data) && quantity(r.data.size).compareTo(quantity('1Gi')) > 0)": true,
	} {
		result := renderWhen(t, condition, "")
		if got := strings.Contains(changed(t, result), "namespace: new"); got != runs {
			t.Errorf("with %q the step ran: %t", condition, got)
		}
		if skipped := strings.Contains(string(result.ResultList()), "skipped: true"); skipped == runs {
			t.Errorf("with %q the results are:\n%s", condition, result.ResultList())
		}
	}
}

func TestConditionSeesOnlyWhatTheStepSelects(t *testing.T) {
	result := renderWhen(t, "resources.exists(r, r.kind == 'Secret')", "    selectors: [{kind: ConfigMap}]\n")
	if got := changed(t, result); got != "" {
		t.Errorf("the step ran:\n%s", got)
	}
}

func TestBadConditionFailsAtItsLine(t *testing.T) {
	const ten = "[1,2,3,4,5,6,7,8,9,10]"
	for condition, rule := range map[string]finding.Rule{
		"resources.exists(":                      KptfileInvalid,
		"resources.size()":                       KptfileInvalid,
		"resources.all(r, r.spec.replicas == 1)": NotRun,
		strings.Repeat(ten+".all(x, ", 8) + "true" + strings.Repeat(")", 8): NotRun,
	} {
		result := renderWhen(t, condition, "")
		if result.Saved || len(result.Findings) != 1 || result.Findings[0].Rule != rule.ID || result.Findings[0].Line != 8 {
			t.Errorf("%q gives %q", condition, result.Findings)
		}
	}
}
