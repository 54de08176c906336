package appset

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units/argocd/template"
	"github.com/krmpipe/krmpipe/pkg/document"
)

type memory fstest.MapFS

func (memory) Folders() []string { return []string{"apps", "apps/a", "apps/a/deep", "apps/b", "envs"} }
func (m memory) Files() []string { return slices.Sorted(maps.Keys(m)) }
func (m memory) Read(name string) *tree.File {
	info, _ := fs.Stat(fstest.MapFS(m), name)
	return &tree.File{Path: name, Data: m[name].Data, Info: info}
}

func expand(t *testing.T, spec string) *Expansion {
	t.Helper()
	file, err := document.Parse("set.yaml", []byte("{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, spec: {"+spec+"}}"))
	if err != nil {
		t.Fatal(err)
	}
	return Expand(file.Resources()[0], func(url string) Checkout {
		if url != "here" {
			return nil
		}
		return memory{
			"envs/eu/config.json":    {Data: []byte(`{"cluster": {"name": "paris"}, "more": [{"app": "x"}, {"app": "z"}]}`)},
			"envs/us/a/config.json":  {Data: []byte(`[{"cluster": {"name": "ohio"}}, {"cluster": {"name": "iowa"}}]`)},
			"envs/skip/config.json":  {Data: []byte(`{}`)},
			"envs/eu/unrelated.yaml": {},
		}
	})
}

func nest(depth int) string {
	const list = "{list: {elements: [{a: x}]}}"
	return strings.Repeat("{matrix: {generators: ["+list+", ", depth) + list + strings.Repeat("]}}", depth)
}

func TestExpand(t *testing.T) {
	const goStyle = "goTemplate: true,"
	// In want, ? is unknown text, (x) is conditional, and x! lacks its patch.
	tests := []struct{ name, settings, generators, path, want string }{
		{"list", "", `{list: {elements: [{a: x, values: {b: z}}]}}`, "{{a}}/{{values.b}}", "x/z"},
		{"folders", "", `{git: {repoURL: here, directories: [{path: apps/b, exclude: true}, {path: "apps/*"}]}}`, "{{path}}:{{path.basename}}:{{path[0]}}", "apps/a:a:apps"},
		{"prefix and values", goStyle, `{git: {repoURL: here, pathParamPrefix: p, directories: [{path: apps/b}], values: {v: "{{.p.path.basename}}"}}}`, "{{.p.path.path}}/{{.values.v}}", "apps/b/b"},
		{"files", "", `{git: {repoURL: here, files: [{path: "envs/*/config.json"}, {path: envs/skip, exclude: true}]}}`, "{{path}}/{{cluster.name}}", "envs/eu/paris envs/us/a/ohio envs/us/a/iowa"},
		{"another repository", goStyle, `{git: {repoURL: there, directories: [{path: "*"}]}}`, "a/{{.path.path}}", "a/?"},
		{"pull requests", "", `{pullRequest: {github: {}}}`, "a/{{branch}}", "a/?"},
		{"clusters", "", `{clusters: {values: {v: "x-{{name}}"}}}`, "{{metadata.labels.env}}/{{values.v}}/{{misspelt}}", "?/x-?/{{misspelt}}"},
		{"matrix", goStyle, `{matrix: {generators: [{list: {elements: [{d: a}, {d: b}]}}, {git: {repoURL: here, directories: [{path: "apps/{{.d}}/*"}]}}]}}`, "{{.d}}:{{.path.path}}", "a:apps/a/deep"},
		{"elementsYaml", goStyle, `{matrix: {generators: [{git: {repoURL: here, files: [{path: envs/eu/config.json}]}}, {list: {elementsYaml: "{{.more | toJson}}"}}]}}`, "{{.app}}", "x z"},
		{"merge", "", `{merge: {mergeKeys: [k], generators: [{list: {elements: [{k: a, v: "1"}, {k: b, v: "1"}]}}, {list: {elements: [{k: b, v: "2"}, {k: c, v: "3"}]}}]}}`, "{{k}}{{v}}", "a1 b2"},
		{"merge over clusters", "", `{merge: {mergeKeys: [name], generators: [{clusters: {values: {dir: base}}}, {list: {elements: [{name: eu, values.dir: eu}]}}]}}`, "{{values.dir}}", "(base) (eu)"},
		{"nested", "", nest(2), "{{a}}", "x"},
		{"nested too deeply", "", nest(3), "{{a}}", ""},
		{"selector", "", `{list: {elements: [{a: x, e: p}, {a: z, e: q}, {a: w}]}, selector: {matchExpressions: [{key: e, operator: NotIn, values: [q]}, {key: e, operator: Exists}]}}`, "{{a}}", "x"},
		{"selector on clusters", "", `{clusters: {}, selector: {matchLabels: {metadata.labels.env: p}}}`, "a", "(a)"},
		{"generator's template", "", `{list: {elements: [{a: x}], template: {spec: {source: {path: "own/{{a}}"}}}}}, {list: {elements: [{a: x}], template: {spec: {source: {path: ""}}}}}`, "{{a}}", "own/x x"},
		{"patch", goStyle + `templatePatch: "{{if .p}}spec: {source: {path: {{.p}} } }{{end}}",`, `{list: {elements: [{p: x}, {}]}}`, "a", "x a"},
		{"unknown patch", goStyle + `templatePatch: "{{if .name}}spec: {}{{end}}",`, `{clusters: {}}`, "a", "a!"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for _, app := range expand(t, fmt.Sprintf("%s generators: [%s], template: {spec: {source: {path: %q}}}", test.settings, test.generators, test.path)).Applications {
				path := strings.ReplaceAll(document.Text(app.Root, "spec", "source", "path"), template.Unknown, "?")
				if app.Conditional {
					path = "(" + path + ")"
				}
				if app.Unpatched {
					path += "!"
				}
				got = append(got, path)
			}
			if strings.Join(got, " ") != test.want {
				t.Errorf("got %q, want %s", got, test.want)
			}
		})
	}
}

func TestMatrixIsBounded(t *testing.T) {
	list := "{list: {elements: [" + strings.Repeat("{a: b},", 100) + "]}}"
	e := expand(t, "template: {}, generators: [{matrix: {generators: ["+list+", "+list+"]}}]")
	if !e.Cut || len(e.Applications) != MaxApplications {
		t.Errorf("got %d Applications, and Cut is %v", len(e.Applications), e.Cut)
	}
}
