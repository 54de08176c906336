//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/fn/runtime/exec"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The package in testdata/operator.txtar is written for one namespace, and moved to the other.
const oldNamespace, newNamespace = "staging", "production"

// namespacedObjects is the number of objects in the package that live in a namespace.
const namespacedObjects = 6

// permissions are what the package grants its ServiceAccount, each through another form of subject.
var permissions = []struct {
	subject string
	action  []string
}{
	{"ServiceAccount in a RoleBinding", []string{"update", "shelves.shop.example.com"}},
	{"ServiceAccount in a ClusterRoleBinding", []string{"list", "nodes"}},
	{"User", []string{"list", "persistentvolumes"}},
	{"Group", []string{"list", "namespaces"}},
}

// references are the fields outside RBAC that name the package's namespace.
var references = []struct{ object, path string }{
	{"validatingwebhookconfiguration/shelves", "{.webhooks[0].clientConfig.service.namespace}"},
	{"validatingwebhookconfiguration/shelves", "{.webhooks[0].namespaceSelector.matchExpressions[0].values[0]}"},
}

// moveByRender runs set-namespace, and then the validator, inside krmpipe.
func moveByRender(t *testing.T, dir string) {
	writeFile(t, dir, "Kptfile", `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: operator
  annotations:
    config.kubernetes.io/local-config: "true"
pipeline:
  mutators:
    - image: localhost/krmpipe/set-namespace:latest
      configMap:
        namespace: `+newNamespace+`
  validators:
    - image: localhost/krmpipe/validate-namespace:latest
`)
	run(t, dir, built(t, "krmpipe"), "render")
}

// moveByExecutable runs bin/set-namespace through kyaml's runtime, as kustomize does.
func moveByExecutable(t *testing.T, dir string) {
	function := &exec.Filter{Path: built(t, "set-namespace"), WorkingDir: dir}
	function.GlobalScope = true
	function.FunctionConfig = yaml.MustParse("{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {namespace: " + newNamespace + "}}")
	files := &kio.LocalPackageReadWriter{PackagePath: dir}
	pipeline := kio.Pipeline{Inputs: []kio.Reader{files}, Filters: []kio.Filter{function}, Outputs: []kio.Writer{files}}
	if err := pipeline.Execute(); err != nil {
		t.Fatal(err)
	}
}

func TestMovedPackageLandsInNewNamespace(t *testing.T) {
	for name, move := range map[string]func(*testing.T, string){"render": moveByRender, "executable": moveByExecutable} {
		t.Run(name, func(t *testing.T) {
			dir := unpack(t, "operator.txtar")
			move(t, dir)
			c := install(t, dir)
			for _, fault := range faults(c, newNamespace) {
				t.Error(fault)
			}
			if c.allows(account(oldNamespace), "list", "nodes") {
				t.Error("the old namespace's ServiceAccount still has its permission")
			}
		})
	}
}

func TestUnmovedPackageFailsEveryCheck(t *testing.T) {
	c := install(t, unpack(t, "operator.txtar"))
	for _, fault := range faults(c, oldNamespace) {
		t.Errorf("the package is broken where it stands: %s", fault)
	}
	// The two are the Namespace object and the place of the objects.
	if got, want := faults(c, newNamespace), 2+len(references)+len(permissions); len(got) != want {
		t.Errorf("got %d faults, want %d:\n%s", len(got), want, strings.Join(got, "\n"))
	}
}

func TestMovingOnlyMetadataLosesPermissions(t *testing.T) {
	dir := unpack(t, "operator.txtar")
	files, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	naive := strings.NewReplacer("\n  namespace: "+oldNamespace, "\n  namespace: "+newNamespace,
		"\n  name: "+oldNamespace, "\n  name: "+newNamespace)
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		writeFile(t, dir, filepath.Base(file), naive.Replace(string(data)))
	}
	if got, want := faults(install(t, dir), newNamespace), len(references)+len(permissions); len(got) != want {
		t.Errorf("got %d faults, want %d:\n%s", len(got), want, strings.Join(got, "\n"))
	}
}

// install applies the package in dir to a new cluster.
func install(t *testing.T, dir string) *cluster {
	t.Helper()
	c := startCluster(t)
	c.kubectl("apply", "-f", filepath.Join(dir, "definitions.yaml"))
	// The CRD is not served at once.
	c.eventually(func() error {
		_, err := c.try("get", "--raw=/apis/shop.example.com/v1")
		return err
	})
	c.kubectl("apply", "-f", filepath.Join(dir, "rbac.yaml"), "-f", filepath.Join(dir, "operator.yaml"))
	return c
}

func account(namespace string) string { return "system:serviceaccount:" + namespace + ":operator" }

// faults lists the ways in which the package is not at home in the namespace.
func faults(c *cluster, namespace string) []string {
	c.t.Helper()
	var all []string
	const ours = "--selector=app=operator"
	if got := c.kubectl("get", "namespaces", ours, "-o=jsonpath={.items[*].metadata.name}"); got != namespace {
		all = append(all, fmt.Sprintf("the Namespace object is %q", got))
	}
	places := strings.Fields(c.kubectl("get", "serviceaccounts,roles,rolebindings,services,deployments,shelves",
		"--all-namespaces", ours, "-o=jsonpath={.items[*].metadata.namespace}"))
	if !slices.Equal(places, slices.Repeat([]string{namespace}, namespacedObjects)) {
		all = append(all, fmt.Sprintf("the objects are in %q", places))
	}
	for _, r := range references {
		if got := c.kubectl("get", r.object, "-o=jsonpath="+r.path); got != namespace {
			all = append(all, fmt.Sprintf("%s of %s is %q", r.path, r.object, got))
		}
	}
	for _, p := range permissions {
		if !c.allows(account(namespace), slices.Concat(p.action, []string{"--namespace", namespace})...) {
			all = append(all, fmt.Sprintf("the ServiceAccount may not %s, granted to a %s", strings.Join(p.action, " "), p.subject))
		}
	}
	return all
}
