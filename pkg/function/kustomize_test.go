package function_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// fromKustomize returns a ResourceList that real kustomize sent, with data as its settings.
// TestKustomizeSendsTheFixture in internal/tools/e2e captures it.
func fromKustomize(t *testing.T, data string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/from-kustomize.yaml")
	if err != nil || bytes.Count(text, []byte("data: {}")) != 1 {
		t.Fatalf("the fixture has no place for settings: %v", err)
	}
	return strings.Replace(string(text), "data: {}", "data: {"+data+"}", 1)
}

func itemsOf(t *testing.T, list string) *document.Node {
	t.Helper()
	parsed, err := function.ParseList("list", []byte(list))
	if err != nil {
		t.Fatal(err)
	}
	return document.Get(parsed.Root, "items")
}

func overWire(f *function.Function, input string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	status = function.Serve(f, nil, strings.NewReader(input), &out, &errs)
	return out.String(), errs.String(), status
}

func TestFunctionsAcceptWhatKustomizeSends(t *testing.T) {
	edits := map[string]struct{ settings, want string }{
		"apply-setters":      {`replicas: "3"`, "replicas: 3\n"},
		"set-namespace":      {"namespace: outlet", "/namespaces/outlet/ServiceAccount/web"},
		"apply-replacements": {"replacements: [{sourceValue: outlet, targets: [{select: {kind: ConfigMap}, fieldPaths: [data.A]}]}]", "A: outlet\n"},
		"set-labels":         {"team: outlet", "team: outlet\n"},
		"set-annotations":    {"team: outlet", "team: outlet\n"},
		"set-image":          {"name: '.*', newTag: outlet", ":outlet\n"},
		"search-replace":     {"by-path: data.A, by-value: b, put-value: outlet", "A: outlet\n"},
		"starlark":           {`source: 'ctx.resource_list["items"][2]["data"]["A"] = "outlet"'`, "A: outlet\n"},
	}
	for _, f := range functions.All() {
		edit, edited := edits[f.Name]
		input := fromKustomize(t, edit.settings)
		stdout, stderr, status := overWire(f, input)
		if (stderr != "") != (f.Name == "normalize-patches") {
			t.Errorf("only normalize-patches, which sees no kustomization, should warn; %s prints %q", f.Name, stderr)
		}
		if status != 0 || !strings.Contains(stdout, edit.want) || document.Equal(itemsOf(t, stdout), itemsOf(t, input)) == edited {
			t.Errorf("%s exits %d and prints:\n%s%s", f.Name, status, stderr, stdout)
		}
	}
}

func TestOmitItems(t *testing.T) {
	omitting := fromKustomize(t, `omitItems: "true"`)
	annotated := func(annotations string) string {
		return "kind: ResourceList\nfunctionConfig: {kind: Settings, omitItems: true}\nitems:\n" +
			"- {apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {" + annotations + "}}}\n"
	}
	const refusal = "omitItems is only for kustomize's `validators:`"
	tests := []struct {
		name, input, stderr string
		omitted             bool
	}{
		{"kustomize", omitting, "", true},
		{"kustomize, with a finding", fromKustomize(t, `omitItems: "true", typo: x`), `unknown key "typo"`, true},
		{"kustomize, with an empty build", "kind: ResourceList\nfunctionConfig: {kind: Settings, omitItems: true}\nitems: []\n", "", true},
		{"false", fromKustomize(t, `omitItems: "false"`), "", false},
		{"no boolean", fromKustomize(t, "omitItems: maybe"), "must be true or false", false},
		{"kpt fn render", annotated(function.PathAnnotation + ": a.yaml, " + function.PackageAnnotation + ": /p"), refusal, false},
		{"kpt fn eval", annotated(function.PathAnnotation + ": a.yaml"), refusal, false},
		{"kpt, on a file that kustomize marked", annotated("kustomize.config.k8s.io/id: x, " + function.PackageAnnotation + ": /p"), refusal, false},
		{"kpt fn eval, on such a file", annotated("kustomize.config.k8s.io/id: x, " + function.IndentAnnotation + ": compact"), refusal, false},
		{"unknown caller", annotated(""), refusal, false},
	}
	for _, f := range functions.All() {
		if !f.Validator {
			stdout, _, _ := overWire(f, omitting)
			if len(document.Items(itemsOf(t, stdout))) != len(document.Items(itemsOf(t, omitting))) {
				t.Errorf("the mutator %s does not return its items:\n%s", f.Name, stdout)
			}
			continue
		}
		for _, test := range tests {
			t.Run(f.Name+"/"+test.name, func(t *testing.T) {
				stdout, stderr, status := overWire(f, test.input)
				if (status == 1) != (test.stderr != "") || status > 1 || !strings.Contains(stderr, test.stderr) {
					t.Errorf("exit status %d, want %q in:\n%s", status, test.stderr, stderr)
				}
				want := itemsOf(t, test.input)
				if test.omitted {
					want = document.NewList()
				}
				if !document.Equal(itemsOf(t, stdout), want) {
					t.Errorf("the items should be omitted: %t\n%s", test.omitted, stdout)
				}
			})
		}
	}
}
