//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/tools/image"
	"github.com/krmpipe/krmpipe/internal/version"
)

// imageInput gives each function something to do.
const imageInput = `apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: cart # kpt-set: ${namespace}
    annotations:
      internal.config.kubernetes.io/path: account.yaml
      pulumi.com/waitFor: "jsonpath={.metadata}=Foo"
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: settings, namespace: shop}
  data: {colour: green}
  datta: {}
- apiVersion: v1
  kind: Pod
  metadata: {name: web, namespace: shop}
  spec:
    containers:
    - {name: web, image: web, env: [{name: SIZE, valueFrom: {configMapKeyRef: {name: settings, key: size}}}]}
- apiVersion: kpt.dev/v1
  kind: Kptfile
  metadata:
    name: shop
    annotations: {internal.config.kubernetes.io/path: Kptfile}
- apiVersion: kustomize.config.k8s.io/v1beta1
  kind: Kustomization
  metadata:
    annotations:
      internal.config.kubernetes.io/path: other/kustomization.yaml
  patches:
  - patch.yaml
`

const imageConfig = `functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: config
  data:
    namespace: shop
`

func configOf(data string) string {
	return "functionConfig: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {" + data + "}}\n"
}

func TestImagesRunAsNobodyWithNoNetwork(t *testing.T) {
	cases := map[string]struct {
		config, want string
		status       int
	}{
		"apply-setters":       {imageConfig, "name: shop # kpt-set:", 0},
		"set-namespace":       {imageConfig, "\n    namespace: shop\n    annotations:", 0},
		"apply-replacements":  {configOf("replacements: [{sourceValue: till, targets: [{select: {kind: ServiceAccount}}]}]"), "name: till # kpt-set:", 0},
		"set-labels":          {imageConfig, "labels:\n      namespace: shop\n", 0},
		"set-annotations":     {imageConfig, "\n      namespace: shop\n", 0},
		"set-image":           {configOf("name: nginx, newTag: v2"), "image-unused", 0},
		"search-replace":      {configOf("by-value: cart, put-value: till"), "name: till # kpt-set:", 0},
		"starlark":            {configOf(`source: 'ctx.resource_list["items"][0]["metadata"]["name"] = "till"'`), "name: till # kpt-set:", 0},
		"normalize-patches":   {"", "- path: patch.yaml", 0},
		"gen-pkg-context":     {"", "name: kptfile.kpt.dev", 0},
		"validate-schema":     {"", "field-unknown", 1},
		"validate-references": {"", "key-missing", 1},
		"validate-namespace":  {"", "namespace-missing", 1},
		"check-wait-for":      {"", "severity: error", 1},
	}
	e := startEngine(t)
	for _, f := range functions.All() {
		c, ok := cases[f.Name]
		if !ok {
			t.Fatalf("%s has no case", f.Name)
		}
		help, stderr, status := e.runImage(image.LocalPrefix+"/"+f.Name+":latest", "", "--help")
		if status != 0 || !strings.Contains(help, strings.TrimSpace(f.Doc)) {
			t.Errorf("%s --help exits %d and prints:\n%s%s", f.Name, status, help, stderr)
		}
		stdout, stderr, status := e.runImage(e.pinned[f.Name], imageInput+c.config)
		if status != c.status || !strings.Contains(stdout, c.want) {
			t.Errorf("%s exits %d; want %d and %q in:\n%s%s", f.Name, status, c.status, c.want, stdout, stderr)
		}
	}
}

func TestCommandImageRunsAFunction(t *testing.T) {
	e := startEmptyEngine(t)
	stdout, stderr, status := e.runImage(e.pinned["krmpipe"], imageInput, "fn", "validate-namespace")
	if status != 1 || !strings.Contains(stdout, "namespace-missing") {
		t.Errorf("it exits %d and prints:\n%s%s", status, stdout, stderr)
	}
}

// copySource copies what the programs are built from into a new folder.
func copySource(t *testing.T, from string) string {
	t.Helper()
	dir := t.TempDir()
	for _, folder := range []string{"cmd", "functions", "internal", "pkg"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(from, folder))); err != nil {
			t.Fatal(err)
		}
	}
	run(t, from, "cp", "go.mod", "go.sum", "Makefile", dir)
	return dir
}

func TestImagesFromTwoFoldersAreEqualAndLoad(t *testing.T) {
	e := startEmptyEngine(t)
	t.Setenv("SOURCE_DATE_EPOCH", "1700000000")
	platforms := "PLATFORMS=linux/" + runtime.GOARCH
	first := copySource(t, moduleRoot)
	second := copySource(t, first)
	run(t, first, "make", "images", platforms)
	t.Setenv("TZ", "Asia/Tokyo")
	run(t, second, "make", "load", platforms)
	run(t, "", "diff", "-r", filepath.Join(first, "dist"), filepath.Join(second, "dist"))

	loaded := strings.Fields(run(t, "", e.podman, "images", "--format", "{{.Repository}}:{{.Tag}}"))
	for program := range e.pinned {
		for _, tag := range []string{"latest", version.Version} {
			if want := image.LocalPrefix + "/" + program + ":" + tag; !slices.Contains(loaded, want) {
				t.Errorf("%s is not among %v", want, loaded)
			}
		}
	}
	stdout, stderr, status := e.runImage(image.LocalPrefix+"/apply-setters:latest", imageInput+imageConfig)
	if status != 0 || !strings.Contains(stdout, "name: shop # kpt-set:") {
		t.Errorf("a loaded image exits %d and prints:\n%s%s", status, stdout, stderr)
	}
}
