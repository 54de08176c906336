package pipeline

import (
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

func TestKptfilesThatKptRejects(t *testing.T) {
	step := func(keys string) string { return "pipeline: {mutators: [{image: example.com/f, " + keys + "}]}" }
	for text, want := range map[string]string{
		"info: {summary: A shop}":                                 `unknown key "summary"`,
		"upstream: {git: {repo: a, ref: b, branch: c}}":           `unknown key "branch"`,
		"status: {conditions: [{typ: Ready}]}":                    `unknown key "typ"`,
		"info: {emails: a@example.com}":                           `"emails" must be a list`,
		"info: {site: a, site: b}":                                `"site" twice`,
		"inventory: [a]":                                          `"inventory" must be a map`,
		"upstream: {type: git}":                                   "upstream.git",
		"pipeline: {mutators: [set-namespace]}":                   "each entry",
		step("configMap: {a: [b]}"):                               `"a" must be a single value`,
		step("selectors: [{labels: [a]}]"):                        `"labels" must be a map`,
		step("exclude: [{resourceFileRegexp: '('}]"):              "no regular expression",
		step("configRef: {name: a}"):                              "needs a kind and a name",
		step("configRef: {kind: A, name: a}, configPath: a.yaml"): "both configPath and configRef",
	} {
		result := render(t, kptfile+text+"\n", Options{})
		f := result.Findings
		if len(f) != 1 || f[0].Rule != KptfileInvalid.ID || f[0].Line != 4 || !strings.Contains(f[0].Message, want) || result.Saved {
			t.Errorf("%s: want %q on line 4, got %q", text, want, f)
		}
	}
}

func TestKptfileAsKptWritesIt(t *testing.T) {
	result := render(t, kptfile+`upstream:
  type: git
  git: {repo: "https://example.com/shop", directory: /pkg, ref: 1.0}
  updateStrategy: resource-merge
upstreamLock:
  type: git
  git: {repo: "https://example.com/shop", directory: /pkg, ref: 1.0, commit: 1234}
info: {readinessGates: [{conditionType: Ready}], keywords: }
pipeline:
status:
  conditions: [{type: Rendered, status: "True", reason: RenderSuccess}]
  renderStatus:
    mutationSteps:
    - image: example.com/f
      exitCode: 0
      results:
      - message: set
        severity: info
        resourceRef: {apiVersion: v1, kind: ConfigMap, name: a, namespace: b}
        field: {path: data, currentValue: {a: b}, proposedValue: 3}
        file: {path: a.yaml, index: 1}
        tags: {a: b}
`, Options{})
	if len(result.Findings) > 0 {
		t.Errorf("got %q", result.Findings)
	}
}

func TestBuiltinTakesAListInConfigMap(t *testing.T) {
	result := render(t, kptfile+`pipeline: {mutators: [{image: apply-setters, configMap: {args: [b, c]}}]}
-- a.yaml --
apiVersion: example.com/v1
kind: Job
metadata: {name: a}
args: [a] # kpt-set: ${args}
`, Options{})
	if got := changed(t, result); !strings.Contains(got, "args: [b, c]") || len(result.Findings) != 1 || result.Findings[0].Severity != finding.Warning {
		t.Errorf("got %q and:\n%s", result.Findings, got)
	}
}
