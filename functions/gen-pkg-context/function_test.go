package genpkgcontext

import (
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

const input = `kind: ResourceList
items:
- apiVersion: kpt.dev/v1
  kind: Kptfile
  metadata:
    name: shop
    annotations: {internal.config.kubernetes.io/path: Kptfile, internal.config.kubernetes.io/package-path: /shop}
- apiVersion: v1
  kind: ConfigMap
  metadata: # kpt-merge: /kptfile.kpt.dev
    name: kptfile.kpt.dev
    annotations: {internal.config.kubernetes.io/path: package-context.yaml, internal.config.kubernetes.io/package-path: /shop}
  data: {name: example}
- apiVersion: kpt.dev/v1
  kind: Kptfile
  metadata:
    name: db
    annotations: {internal.config.kubernetes.io/path: Kptfile, internal.config.kubernetes.io/package-path: /shop/db}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: kptfile.kpt.dev
    annotations: {internal.config.kubernetes.io/path: stray.yaml, internal.config.kubernetes.io/package-path: /shop/db}
`

func serve(t *testing.T, input string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := function.Serve(Function, nil, strings.NewReader(input), &stdout, &stderr); status != 0 {
		t.Fatalf("exit status %d:\n%s", status, &stderr)
	}
	return stdout.String()
}

func TestEachPackageGetsOneContext(t *testing.T) {
	output := serve(t, input)
	list, err := function.ParseList("output", []byte(output))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range list.Resources {
		if !r.IsKptfile() && r.LocalConfig() {
			got = append(got, r.Path+"="+document.Text(r.Root, "data", "name"))
		}
	}
	const want = "package-context.yaml=shop db/package-context.yaml=db"
	if strings.Join(got, " ") != want || len(list.Resources) != 4 || !strings.Contains(output, "# kpt-merge:") {
		t.Errorf("want %s, and the comment kept, in:\n%s", want, output)
	}
	if again := serve(t, output); again != output {
		t.Errorf("a second run gives:\n%s", again)
	}
}
