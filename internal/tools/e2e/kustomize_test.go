//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/internal/tools/image"
	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

// kustomizeBase has a marker of each kind, a reference to a namespace, and a generated object.
const kustomizeBase = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    config.kubernetes.io/depends-on: /namespaces/shop/ServiceAccount/web
    pulumi.com/waitFor: condition=Available
    krmpipe.dev/setters: |
      spec.replicas: ${replicas}
      spec.template.spec.containers[name=web].image: web:${tag}
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: web
        image: web:1
        envFrom:
        - configMapRef: {name: env}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web # kpt-set: ${account}
  namespace: shop
`

// A kustomizeStep is a function under "transformers" or "validators", with its settings in flow YAML.
type kustomizeStep struct{ slot, function, settings string }

var (
	kustomizeMutators = []kustomizeStep{
		{"transformers", "apply-setters", `{replicas: "3", tag: "1.10"}`},
		{"transformers", "set-namespace", "{namespace: outlet}"},
		{"transformers", "normalize-patches", "{}"},
	}
	kustomizeMutated = []string{
		"replicas: 3\n", "image: web:1.10\n", "depends-on: /namespaces/outlet/ServiceAccount/web\n",
		"\n  name: web\n  namespace: outlet\n", "- configMapRef:\n            name: env-",
	}
)

// A kustomizeProject is an overlay on a base, whose functions the overlay or a component lists.
type kustomizeProject struct {
	component bool
	// launch returns the value of a function's annotation config.kubernetes.io/function.
	launch func(function string) string
}

// write lays the project out in a new folder, and returns the overlay's.
func (p kustomizeProject) write(t *testing.T, base string, steps ...kustomizeStep) string {
	t.Helper()
	dir := t.TempDir()
	for _, folder := range []string{"base", "overlay", "component"} {
		if err := os.Mkdir(filepath.Join(dir, folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	writeFile(t, dir, "base/app.yaml", base)
	writeFile(t, dir, "base/kustomization.yaml", "resources: [app.yaml]\nconfigMapGenerator: [{name: env, namespace: shop, literals: [A=b]}]\n")
	owner, text := "overlay", "resources: [../base]\nbuildMetadata: [originAnnotations]\n"
	if p.component {
		writeFile(t, dir, "overlay/kustomization.yaml", text+"components: [../component]\n")
		owner, text = "component", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
	}
	slot := ""
	for _, step := range steps {
		if step.slot != slot {
			slot, text = step.slot, text+step.slot+":\n"
		}
		text += "- " + step.function + ".yaml\n"
		// A component has ConfigMaps and an overlay a kind of its own, so that both forms are read.
		kind, settings := "apiVersion: v1\nkind: ConfigMap", "data: "+step.settings
		if !p.component {
			kind = "apiVersion: krmpipe.dev/v1\nkind: Settings"
			if step.function != "apply-setters" {
				settings = strings.ReplaceAll(strings.Trim(step.settings, "{}"), ", ", "\n")
			}
		}
		writeFile(t, dir, owner+"/"+step.function+".yaml", fmt.Sprintf(
			"%s\nmetadata:\n  name: %s\n  annotations:\n    config.kubernetes.io/function: |\n      %s\n%s\n",
			kind, step.function, p.launch(step.function), settings))
	}
	writeFile(t, dir, owner+"/kustomization.yaml", text)
	return filepath.Join(dir, "overlay")
}

// kustomizeBuilder returns a function that builds a folder with the kustomize of go.mod.
func kustomizeBuilder(t *testing.T, flags ...string) func(t *testing.T, dir string) (stdout, stderr string, ok bool) {
	program := strings.TrimSpace(run(t, moduleRoot, "go", "tool", "-n", "kustomize"))
	return func(t *testing.T, dir string) (string, string, bool) {
		t.Helper()
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), program, append([]string{"build", dir, "--enable-alpha-plugins"}, flags...)...)
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		err := cmd.Run()
		if cmd.ProcessState == nil {
			t.Fatal(err)
		}
		return stdout.String(), stderr.String(), err == nil
	}
}

func TestKustomizeRunsExecutables(t *testing.T) {
	bin := filepath.Dir(built(t, "apply-setters"))
	testKustomize(t, func(function string) string { return fmt.Sprintf("exec: {path: %q}", filepath.Join(bin, function)) }, "--enable-exec")
}

func TestKustomizeRunsTheCommand(t *testing.T) {
	program := built(t, "krmpipe")
	testKustomize(t, func(function string) string {
		return fmt.Sprintf("exec: {path: %q, args: [fn, %s]}", program, function)
	}, "--enable-exec")
}

func TestKustomizeRunsContainers(t *testing.T) {
	startEngine(t)
	testKustomize(t, func(function string) string {
		return fmt.Sprintf("container: {image: %q}", image.LocalPrefix+"/"+function+":latest")
	})
}

func testKustomize(t *testing.T, launch func(string) string, flags ...string) {
	validators := func(slot, settings string) []kustomizeStep {
		return []kustomizeStep{{slot, "validate-namespace", settings}, {slot, "check-wait-for", settings}}
	}
	echoing, omitting := validators("transformers", "{}"), validators("validators", `{omitItems: "true"}`)
	unseen := []string{"warning: ", "[kustomization-unseen]"}
	changed := func(from, to string) string { return strings.Replace(kustomizeBase, from, to, 1) }
	tests := []struct {
		name, base string
		steps      []kustomizeStep
		// stdout is nil if the build must fail, and stderr has a "warning: " for each that it may give.
		stdout, stderr []string
	}{
		{"all five as transformers", kustomizeBase, append(kustomizeMutators[:3:3], echoing...), kustomizeMutated, unseen},
		{"validators that omit items", kustomizeBase, append(kustomizeMutators[:3:3], omitting...), kustomizeMutated, unseen},
		{"validator that echoes", kustomizeBase, validators("validators", "{}")[:1], nil, []string{"validator shouldn't modify"}},
		{"error from a transformer", changed("  namespace: shop\n", "  namespace: Shop\n"), echoing[:1], nil,
			[]string{"../base/app.yaml: error: ", "[namespace-invalid]\n"}},
		{"error from a validator", changed("condition=Available", "jsonpath={.metadata}=Foo"), omitting[1:], nil,
			[]string{`../base/app.yaml: error: Deployment "web"`, "[wait-never-ends]\n  hint: "}},
		{"warning", kustomizeBase, []kustomizeStep{{"transformers", "apply-setters", `{replicas: "3", account: x}`}}, []string{"replicas: 3\n"},
			[]string{`warning: setter "account" is used by no marker [setter-unused]`}},
		{"only comments", changed("krmpipe.dev/setters", "example.com/note"), kustomizeMutators[:1], nil, []string{"error: ", "[markers-stripped]"}},
		{"misspelt key", kustomizeBase, []kustomizeStep{{"transformers", "set-namespace", "{namespace: a, namespaceMacher: b}"}}, nil,
			[]string{"[config-invalid]", `did you mean "namespaceMatcher"?`}},
	}
	build := kustomizeBuilder(t, flags...)
	for layout, component := range map[string]bool{"overlay": false, "component": true} {
		for _, test := range tests {
			t.Run(layout+"/"+test.name, func(t *testing.T) {
				stdout, stderr, ok := build(t, kustomizeProject{component, launch}.write(t, test.base, test.steps...))
				warnings := strings.Count(strings.Join(test.stderr, ""), "warning: ")
				if ok != (test.stdout != nil) || !ok && stdout != "" || ok && strings.Count(stderr, "warning: ") != warnings {
					t.Fatalf("the build passes: %t\n%s%s", ok, stderr, stdout)
				}
				kustomizePrinted(t, stdout, test.stdout...)
				kustomizePrinted(t, stderr, test.stderr...)
			})
		}
	}
}

func kustomizePrinted(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("%q is not in:\n%s", part, output)
		}
	}
}

func TestKustomizeSendsTheFixture(t *testing.T) {
	const fixture = "../../../pkg/function/testdata/from-kustomize.yaml"
	project := kustomizeProject{component: true, launch: func(string) string { return "exec: {path: tee, args: [sent]}" }}
	dir := project.write(t, kustomizeBase, kustomizeStep{"transformers", "capture", "{}"})
	if _, stderr, ok := kustomizeBuilder(t, "--enable-exec")(t, dir); !ok {
		t.Fatal(stderr)
	}
	functiontest.Compare(t, fixture, run(t, "", "cat", fixture), run(t, dir, "cat", "../component/sent"))
}

func TestKustomizeOnTheExecPathExample(t *testing.T) {
	build := kustomizeBuilder(t, "--enable-exec")
	_, stderr, _ := build(t, moduleRoot+"/examples/exec-path/broken")
	kustomizePrinted(t, stderr, "no such file or directory")
	stdout, _, _ := build(t, moduleRoot+"/examples/exec-path/repaired")
	kustomizePrinted(t, stdout, "channel: stable\n")
}
