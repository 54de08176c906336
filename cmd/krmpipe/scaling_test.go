package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/cli"
)

// A growth is a tree that grows in one respect.
type growth struct {
	name string
	// size is the smaller of the two that are compared.
	size  int
	files func(n int) map[string]string
	// command gives status on the tree.
	command string
	status  int
}

// each joins n copies of text, in which § stands for the copy's number.
func each(n int, text string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(strings.ReplaceAll(text, "§", fmt.Sprint(i)))
	}
	return out.String()
}

func pipelineWith(setters string) string {
	return "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: p}\npipeline:\n  mutators:\n" +
		"  - {image: apply-setters, configMap: {" + setters + "}}\n  - {image: set-namespace, configMap: {namespace: prod}}\n" +
		"  validators: [{image: validate-namespace}, {image: check-wait-for}]\n"
}

func growths() []growth {
	const (
		head   = "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c§\n  namespace: dev\n"
		marked = head + "data:\n  a: v1 # kpt-set: ${tag}\n"
	)
	one := each(1, head)
	file := func(text func(n int) string) func(int) map[string]string {
		return func(n int) map[string]string {
			return map[string]string{"Kptfile": pipelineWith("tag: v2"), "a.yaml": text(n)}
		}
	}
	return []growth{
		{"resources", 300, file(func(n int) string { return each(n, marked) }), "render --diff", 0},
		{"keys", 1000, file(func(n int) string { return one + "data:\n" + each(n, "  k§: v1 # kpt-set: ${tag}\n") }), "render --diff", 0},
		{"depth", 40, file(func(n int) string {
			return each(50, head+"spec: "+strings.Repeat("{k: ", n)+"[\n  v1 # kpt-set: ${tag}\n  ]"+strings.Repeat("}", n)+"\n")
		}), "render --diff", 0},
		{"scalar length", 5000, file(func(n int) string {
			// A ConfigMap may hold only 1 MiB.
			return strings.Replace(one, "apiVersion: v1", "apiVersion: example.com/v1", 1) + "data:\n  a: |\n" + each(n, "    c§.dev.svc\n")
		}), "check", 0},
		{"references in one string", 300, file(func(n int) string {
			return strings.Replace(one, "c0", "top", 1) + "  annotations:\n    config.kubernetes.io/depends-on: " +
				strings.TrimSuffix(each(n, "/namespaces/dev/ConfigMap/c§,"), ",") + "\n" + each(n, head)
		}), "render --diff", 0},
		{"findings in one object", 500, file(func(n int) string { return one + "  annotations:\n" + each(n, "    k§: 1\n") }), "check", 1},
		{"findings on one line", 300, func(n int) map[string]string {
			item := `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"é§","namespace":"A"}},`
			return map[string]string{"a.json": `{"apiVersion":"v1","kind":"List","items":[` + strings.TrimSuffix(each(n, item), ",") + "]}"}
		}, "check", 1},
		{"references", 200, func(n int) map[string]string {
			const pod = "---\napiVersion: v1\nkind: Pod\nmetadata: {name: p§, namespace: dev, labels: {app: p§}}\nspec:\n  containers:\n" +
				"  - {name: a, image: a, envFrom: [{configMapRef: {name: absent§}}], env: [{name: A, valueFrom: {configMapKeyRef: {name: all, key: k§}}}]}\n" +
				"---\napiVersion: v1\nkind: Service\nmetadata: {name: s§, namespace: dev}\nspec: {selector: {app: none§}, ports: [{port: 80}]}\n"
			return map[string]string{"a.yaml": each(n, head+pod) + strings.Replace(one, "c0", "all", 1) + "data:\n" + each(n, "  k§: v\n")}
		}, "check", 0},
		{"CRDs", 20, func(n int) map[string]string {
			const crd = "---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: k§s.example.com}\n" +
				"spec:\n  group: example.com\n  scope: Cluster\n  names: {kind: K§, plural: k§s}\n  versions:\n" +
				"  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}\n"
			return map[string]string{"crds.yaml": each(n, crd), "a.yaml": each(n, "---\napiVersion: example.com/v1\nkind: K§\nmetadata: {name: a}\nsize: 1\n")}
		}, "check", 0},
		{"setters", 300, func(n int) map[string]string {
			return map[string]string{"Kptfile": pipelineWith(each(n, "s§: v2, ")), "a.yaml": one + "data:\n" + each(n, "  k§: v1 # kpt-set: ${s§}\n")}
		}, "render --diff", 0},
		{"overlays whose rewrites must stay", 8, func(n int) map[string]string {
			files := map[string]string{
				"kustomization.yaml":      "resources:\n" + each(n, "- o§\n"),
				"base/kustomization.yaml": "resources: [a.yaml]\ncommonLabels: {a: b}\n", "base/a.yaml": one,
			}
			for i := range n {
				files[fmt.Sprint("o", i, "/kustomization.yaml")] = fmt.Sprintf("resources: [../base]\nnamespace: a\nnamePrefix: p%d-\npatchesJson6902:\n", i) +
					"- target: {version: v1, kind: ConfigMap, name: c0}\n  patch: '- {op: add, path: /metadata/namespace, value: b}'\n"
			}
			return files
		}, "fix --diff", 0},
		{"subpackages", 30, func(n int) map[string]string {
			files := map[string]string{"Kptfile": pipelineWith("tag: v2")}
			for i := range n {
				files[fmt.Sprint(i, "/Kptfile")], files[fmt.Sprint(i, "/a.yaml")] = pipelineWith("tag: v3"), strings.ReplaceAll(marked, "§", fmt.Sprint(i))
			}
			return files
		}, "render --diff", 0},
		{"kustomizations in a package", 100, func(n int) map[string]string {
			files := map[string]string{"Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: p}\npipeline: {mutators: [{image: normalize-patches}]}\n"}
			for i := range n {
				files[fmt.Sprint(i, "/kustomization.yaml")] = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonLabels:\n  a: b\n"
			}
			return files
		}, "render --diff", 0},
		{"overlays", 5, func(n int) map[string]string {
			files := map[string]string{"base/kustomization.yaml": "resources: [a.yaml]\ncommonLabels: {a: b}\n", "base/a.yaml": each(3, marked)}
			for i := range n {
				files[fmt.Sprint(i, "/kustomization.yaml")] = fmt.Sprintf("bases: [../base]\nnamePrefix: p%d-\n", i)
			}
			return files
		}, "fix --diff", 0},
	}
}

// prepare writes the tree at a size, and returns what runs the command on it.
func (g growth) prepare(tb testing.TB, size int) (run func()) {
	tb.Helper()
	dir := tb.TempDir()
	for name, text := range g.files(size) {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			tb.Fatal(err)
		}
	}
	return func() {
		var stderr bytes.Buffer
		if status := cli.Run(functions.All(), append(strings.Fields(g.command), dir), nil, io.Discard, &stderr); status != g.status {
			tb.Fatalf("exit status %d:\n%.2000s", status, &stderr)
		}
	}
}

// TestMemoryGrowsWithTheInput counts bytes allocated, which unlike time is the same on a busy machine.
func TestMemoryGrowsWithTheInput(t *testing.T) {
	allocated := func(run func()) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		run()
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	for _, g := range growths() {
		t.Run(g.name, func(t *testing.T) {
			small := g.prepare(t, g.size)
			small() // fills what is built once
			if ratio := allocated(g.prepare(t, 10*g.size)) / allocated(small); ratio > 20 {
				t.Errorf("ten times the input allocates %.0f times as much", ratio)
			}
		})
	}
}

// BenchmarkTenTimesTheInput reports how many times as long that takes.
func BenchmarkTenTimesTheInput(b *testing.B) {
	for _, g := range growths() {
		b.Run(g.name, func(b *testing.B) {
			size := g.size
			if g.name != "depth" { // which has a limit
				size *= 10
			}
			runs, took := [2]func(){g.prepare(b, size), g.prepare(b, 10*size)}, [2]time.Duration{}
			for b.Loop() {
				for i, run := range runs {
					start := time.Now()
					run()
					took[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(took[1])/float64(took[0]), "times")
		})
	}
}
