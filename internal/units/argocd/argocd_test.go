package argocd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

type files map[string]string

const (
	here   = "repoURL: 'https://example.com/shop/fleet', "
	remote = "[remote \"origin\"]\nurl = git@example.com:shop/fleet.git\n"
)

func object(name string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}\n"
}

func appWith(name, sources string) string {
	return "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: " + name + "}, spec: {destination: {namespace: shop},\n" + sources + "}}\n"
}

// app has its source on line 2.
func app(name, source string) string { return appWith(name, "source: {"+here+source+"}") }

// set has its generator from line 2 on, and then its template.
func set(generator, path, namespace string) string {
	return "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set}, spec: {\ngenerators: [" + generator +
		"],\ntemplate: {spec: {destination: {namespace: '" + namespace + "'}, source: {" + here + "path: '" + path + "'}}}}}\n"
}

func find(t *testing.T, all files) (*units.Survey, []*units.Unit) {
	t.Helper()
	t.Chdir(t.TempDir())
	if _, stated := all[".git/config"]; !stated {
		all[".git/config"] = remote
	}
	for name, text := range all {
		if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r, err := repository.Open([]string{"."})
	if err != nil {
		t.Fatal(err)
	}
	c, _ := config.Read(config.Name, false, nil, nil)
	s := units.NewSurvey(r, c)
	found, err := Finder{}.Find(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return s, found
}

func load(t *testing.T, u *units.Unit) *units.Set {
	t.Helper()
	loaded, err := u.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// outline gives each unit as "path>namespace objects", and then each finding.
func outline(t *testing.T, all files) string {
	t.Helper()
	s, found := find(t, all)
	var lines []string
	for _, u := range found {
		loaded := load(t, u)
		line := u.Path + ">" + loaded.Target.Namespace
		if loaded.Target.NamespaceUnknown {
			line += "?"
		}
		for _, r := range loaded.Objects {
			line += " " + r.Name()
		}
		if !loaded.Whole() {
			line += " ..."
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	for _, f := range finding.Sorted(s.Findings) {
		if f.Gap.What != "" {
			lines = append(lines, f.Gap.What)
		} else {
			lines = append(lines, fmt.Sprintf("%s %s:%d", f.Severity, f.File, f.Line))
		}
	}
	return strings.Join(lines, "; ")
}

func TestFind(t *testing.T) {
	const (
		overClusters = "{merge: {mergeKeys: [name], generators: [{clusters: {values: {dir: base}}}, {list: {elements: [{name: a, values.dir: paris},\n{name: b, values.dir: %s}]}}]}}"
		toWeb        = "patches: [{target: {kind: Application}, patch: '- {op: replace, path: /spec/source/path, value: web}'}]"
	)
	a, b := object("a"), object("b")
	tests := []struct {
		name  string
		files files
		want  string
	}{
		{"equal builds are one unit", files{"1.yaml": app("x", "path: web"), "2.yaml": app("z", "path: ./web/"), "web/a.yaml": a, "web/deep/b.yaml": b}, "web>shop a"},
		{"directory options", files{
			"app.yaml": app("x", "path: web, directory: {recurse: true, include: '{*.yaml,*.jsonnet}', exclude: 'old/*'}"), "web/deep/a.yaml": a, "web/old/x/b.yaml": b,
			"web/c.yml": b, "web/d.yaml": "# +argocd:skip-file-rendering\n" + b, "web/e.jsonnet": "{}", "web/f.yaml": b, ".gitignore": "f.yaml",
		}, "web>shop a ...; Jsonnet file"},
		{"a later source overrides", files{
			"app.yaml": appWith("x", "sources: [{"+here+"ref: v}, {"+here+"path: one}, {"+here+"path: two}]"), "one/a.yaml": a, "one/b.yaml": b, "two/a.yaml": a,
		}, "one>shop b a"},
		{"a chart beside a folder", files{"app.yaml": appWith("x", "sources: [{repoURL: charts, chart: c}, {"+here+"path: web}]"), "web/a.yaml": a}, "web>shop a ...; Helm chart"},
		{"dry source", files{"app.yaml": appWith("x", "sourceHydrator: {drySource: {"+here+"path: web}, syncSource: {path: out}}"), "web/a.yaml": a}, "web>shop a"},
		{"local chart", files{"app.yaml": app("x", "path: web"), "web/Chart.yaml": "name: web"}, "Helm chart"},
		{"another repository", files{"app.yaml": appWith("x", "source: {repoURL: 'https://example.com/other', path: nowhere}")}, "outside source"},
		{"overrides in the folder", files{
			"app.yaml": app("x", "path: web"), "web/.argocd-source-x.yaml": "kustomize: {namePrefix: eu-}", "web/kustomization.yaml": "resources: [a.yaml]", "web/a.yaml": a,
		}, "web>shop eu-a"},
		{"a cycle", files{"one/a.yaml": app("a", "path: two"), "two/b.yaml": app("b", "path: one")}, "one>shop a; two>shop b"},
		{"a listed Application counts as built", files{
			"base/kustomization.yaml": "resources: [app.yaml]", "base/app.yaml": app("x", "path: CHANGE"), "eu/kustomization.yaml": "resources: [../base]\n" + toWeb, "web/a.yaml": a,
			"eu/unlisted.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: x}, spec: {source: {" + here + "path: wbe}}}",
		}, "eu> x; web>shop a"},
		{"a parent patches its child", files{
			"root.yaml": app("root", "path: apps, kustomize: {"+toWeb+"}"), "apps/kustomization.yaml": "resources: [app.yaml]", "apps/app.yaml": app("x", "path: CHANGE"), "web/a.yaml": a,
		}, "apps>shop x; web>shop a"},
		{"a failed build still shows the applier", files{
			"apps/kustomization.yaml": "resources: [1.yaml, 2.yaml, gone.yaml]", "apps/1.yaml": app("x", "path: web"), "apps/2.yaml": app("z", "path: CHANGE"), "web/a.yaml": a,
		}, "apps> ...; web>? a"},
		{"an unknown part stands for each folder", files{
			"set.yaml": set("{clusters: {}}", "web/{{name}}", "{{name}}"), "web/eu/kustomization.yaml": "resources: [../base]",
			"web/base/kustomization.yaml": "resources: [a.yaml]", "web/base/a.yaml": a, "web/us/b.yaml": b,
		}, "web/eu>? a; web/us>? b"},

		{"missing", files{"app.yaml": app("x", "path: nowhere")}, "error app.yaml:2"},
		{"absolute", files{"app.yaml": app("x", "path: /web"), "web/a.yaml": a}, "error app.yaml:2"},
		{"outside", files{"app.yaml": app("x", "path: ..")}, "error app.yaml:2"},
		{"pinned", files{"app.yaml": app("x", "path: nowhere, targetRevision: v1.2")}, "warning app.yaml:2"},
		{"placeholder", files{"app.yaml": app("x", "path: '${APP}'")}, "Argo CD source"},
		{"sample", files{"examples/app.yaml": app("x", "path: your/app")}, ""},
		{"misspelt sample", files{"examples/app.yaml": app("x", "path: serach"), "search/a.yaml": a}, "warning examples/app.yaml:2"},
		{"misspelt in a failed build", files{
			"apps/kustomization.yaml": "resources: [app.yaml, gone.yaml]", "apps/app.yaml": app("x", "path: serach"), "search/a.yaml": a,
		}, "apps> ...; warning apps/app.yaml:2"},
		{"retired", files{"apps/app.yaml": app("x", "path: nowhere"), "apps/kustomization.yaml": "resources: []"}, ""},
		{"the only path is misspelt", files{".git/config": "", "app.yaml": app("x", "path: serach"), "search/a.yaml": a}, "warning app.yaml:2"},
		{"no kustomization", files{"app.yaml": app("x", "path: web, kustomize: {namePrefix: a}"), "web/a.yaml": a}, "error app.yaml:2"},
		{"component", files{
			"app.yaml": app("x", "path: web, kustomize: {components: [\n../gone]}"), "web/kustomization.yaml": "resources: [a.yaml]", "web/a.yaml": a,
		}, "web>shop a ...; error app.yaml:3"},
		{"optional component", files{
			"app.yaml": app("x", "path: web, kustomize: {components: [../gone], ignoreMissingComponents: true}"), "web/kustomization.yaml": "resources: [a.yaml]", "web/a.yaml": a,
		}, "web>shop a"},
		{"at the element", files{"set.yaml": set("{list: {elements: [{a: gone}]}}", "apps/{{a}}", "n"), "apps/web/a.yaml": a}, "error set.yaml:2"},
		{"at the template", files{"set.yaml": set("{list: {elements: [{a: web}]}}", "aps/{{a}}", "n"), "apps/web/a.yaml": a}, "error set.yaml:3"},
		{"in a file of parameters", files{"set.yaml": set("{git: {"+here+"files: [{path: '*.json'}]}}", "{{a}}", "n"), "c.json": "{\n\"a\": \"gone\"}"}, "error c.json:2"},
		{"pattern", files{"set.yaml": set("{git: {"+here+"directories: [{path: 'aps/*'}]}}", "{{path}}", "n"), "apps/web/a.yaml": a}, "warning set.yaml:2"},
		{"unknown path that fits nothing", files{"set.yaml": set("{clusters: {}}", "aps/{{name}}", "n"), "apps/web/a.yaml": a}, "warning set.yaml:3"},
		{"a cluster that may not be there", files{"set.yaml": set(fmt.Sprintf(overClusters, "ohio"), "{{values.dir}}", "n"), "paris/a.yaml": a}, "paris>n a"},
		{"a misspelt cluster", files{"set.yaml": set(fmt.Sprintf(overClusters, "lodnon"), "{{values.dir}}", "n"), "paris/a.yaml": a, "london/b.yaml": b}, "paris>n a; warning set.yaml:3"},
		{"no cluster has a folder", files{"set.yaml": set(fmt.Sprintf(overClusters, "ohio"), "gone/{{values.dir}}", "n")}, "warning set.yaml:4"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := outline(t, test.files); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestKustomizeOptions(t *testing.T) {
	_, found := find(t, files{
		"app.yaml": app("x", `path: web, kustomize: {namePrefix: p-, nameSuffix: -s, images: ['web=host:5000/web:2'], replicas: [{name: web, count: '3'}],
			commonLabels: {team: a}, components: [../more], patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/paused, value: true}'}],
			commonAnnotations: {note: b},
			namespace: eu}`),
		"web/kustomization.yaml":  "resources: [web.yaml]\nnamePrefix: old-\nimages: [{name: web, newName: old}]",
		"web/web.yaml":            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: c, image: web}]}}}}",
		"more/kustomization.yaml": "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, commonAnnotations: {more: c}}",
	})
	built := load(t, found[0]).Objects[0]
	want, _ := document.ParseValue(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: p-web-s, namespace: eu, labels: {team: a}, annotations: {note: b, more: c}},
		spec: {paused: true, replicas: 3, selector: {matchLabels: {team: a}},
		template: {metadata: {labels: {team: a}, annotations: {note: b, more: c}}, spec: {containers: [{name: c, image: 'host:5000/web:2'}]}}}}`)
	if !document.Equal(built.Root, want) {
		t.Errorf("got\n%s", document.Encode(built.Root))
	}
	if at := built.PlaceOf(document.Get(built.Root, "metadata", "namespace")); at.File != "app.yaml" || at.Line != 5 {
		t.Errorf("the namespace is placed at %s", at)
	}
}

func TestPluginKeepsItsFiles(t *testing.T) {
	s, found := find(t, files{"app.yaml": app("x", "path: web, plugin: {}"), "web/deep/a.yaml": object("a")})
	if len(found) > 0 || !s.Claimed("web/deep/a.yaml") || s.Claimed("app.yaml") {
		t.Errorf("got %d units, or the wrong claims", len(found))
	}
}

func TestBuildOptions(t *testing.T) {
	const flag = "--load-restrictor LoadRestrictionsNone"
	tests := map[string]bool{
		"data: {kustomize.buildOptions: --enable-helm " + flag + "}":                              true,
		"spec: {kustomizeBuildOptions: --load-restrictor=LoadRestrictionsNone}":                   true,
		"configMapGenerator: [{literals: [kustomize.buildOptions=" + flag + "]}]":                 true,
		"patch: '[{op: add, path: /data/kustomize.buildOptions, value: " + flag + "}]'":           true,
		"values: |\n  configs:\n    cm:\n      kustomize.buildOptions: " + flag:                   true,
		"data: {kustomize.buildOptions: --enable-helm}\n# kustomize.buildOptions: " + flag + "\n": false,
		"run: kustomize build " + flag:                                                            false,
	}
	for text, want := range tests {
		s, _ := find(t, files{"app.yaml": app("x", "path: web"), "settings.yaml": text})
		if s.Unrestricted != want {
			t.Errorf("%s gives %v", text, s.Unrestricted)
		}
	}
}
