package function_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// FuzzServe holds every function to the contract of the wire, whatever it is sent.
func FuzzServe(f *testing.F) {
	const head = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n"
	for _, config := range []string{"", "functionConfig: {apiVersion: v1, kind: ConfigMap, data: {namespace: shop}}\n"} {
		for _, items := range []string{
			"items: []\n",
			"items:\n- apiVersion: v1\n  kind: Service\n  metadata:\n    name: a # kpt-set: ${namespace}-a\n    namespace: old\n  args: # kpt-set: ${namespace}\n  - x\n",
			"items:\n- {apiVersion: v1, kind: Pod, metadata: &m {name: a, namespace: old}}\n- {apiVersion: v1, kind: Secret, metadata: {<<: *m, name: b}}\n",
			"items:\n- apiVersion: rbac.authorization.k8s.io/v1\n  kind: RoleBinding\n  metadata: {name: a}\n  subjects:\n  - kind: ServiceAccount\n    name: a\n    namespace: old\nresults:\n- message: old\n",
			"items:\n- apiVersion: kustomize.config.k8s.io/v1beta1\n  kind: Kustomization\n  bases: [../a]\n  commonLabels: {a: b}\n  patches:\n  - a.yaml # why\n",
			"items:\n- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: a\n    annotations:\n      pulumi.com/waitFor: jsonpath={.metadata}=Foo\n      config.kubernetes.io/depends-on: /namespaces/old/Pod/b\n" +
				"      config.kubernetes.io/apply-time-mutation: |\n        - sourceRef: {kind: Pod, name: b, namespace: old}\n          sourcePath: $.a\n          targetPath: $.b\n",
		} {
			f.Add([]byte(head + config + items))
		}
	}
	f.Add([]byte(`{"kind":"ResourceList","functionConfig":{"kind":"ConfigMap","data":{"namespace":"shop"}},"items":[{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}]}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, each := range functions.All() {
			checkContract(t, each, input)
		}
	})
}

func checkContract(t *testing.T, f *function.Function, input []byte) {
	t.Helper()
	serve := func(input []byte) (status int, stdout, stderr []byte) {
		var out, log bytes.Buffer
		status = function.Serve(f, nil, bytes.NewReader(input), &out, &log)
		return status, out.Bytes(), log.Bytes()
	}
	status, output, log := serve(input)
	fail := func(what string) {
		t.Helper()
		t.Fatalf("%s: %s\ninput:\n%s\nexit status %d, stdout:\n%s\nstderr:\n%s", f.Name, what, input, status, output, log)
	}
	before, err := function.ParseList("input", input)
	if err != nil {
		if status != 1 || len(output) > 0 || len(log) == 0 {
			fail("what is no ResourceList must be refused with a message")
		}
		return
	}
	after, err := function.ParseList("output", output)
	if err != nil || status > 1 {
		fail("the output is no ResourceList")
	}
	sent, got := document.Items(before.Root, "items"), document.Items(after.Root, "items")
	// Any field may be a setter's, so an item is known again by its keys.
	sameItem := func(a, b *document.Node) bool {
		for key := range document.Fields(a) {
			if f.Name != "normalize-patches" && document.Get(b, key.Value) == nil && document.Get(a, key.Value) != nil {
				return false
			}
		}
		return f.Name == "apply-setters" || document.Text(a, "kind") == document.Text(b, "kind")
	}
	if !slices.EqualFunc(sent, got, sameItem) {
		fail("items were lost, added or reordered")
	}
	if (status == 1 || f.Validator) && !slices.EqualFunc(sent, got, document.Equal) {
		fail("items were changed")
	}
	secondStatus, second, _ := serve(output)
	again, err := function.ParseList("second output", second)
	if err != nil || secondStatus != status || !slices.EqualFunc(got, document.Items(again.Root, "items"), document.Equal) {
		fail("a second run gives something else:\n" + string(second))
	}
}
