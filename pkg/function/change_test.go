package function_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// listOfMaps is what kpt sends for a package with three ConfigMaps, the last in a subpackage.
func listOfMaps() string {
	text := "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n"
	for _, item := range [][2]string{{"kept", "/pkg"}, {"gone", "/pkg"}, {"moved", "/pkg/sub"}} {
		text += fmt.Sprintf("- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: %[1]s # of %[1]s\n    annotations:\n"+
			"      %[2]s: %[1]s.yaml\n      %[3]s: \"0\"\n      %[4]s: %[5]s\n  data:\n    colour: red\n",
			item[0], function.PathAnnotation, function.IndexAnnotation, function.PackageAnnotation, item[1])
	}
	return text
}

const newMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: new\n"

func rearrangeNodes(pass *function.Pass) {
	root, _ := document.ParseValue(newMap)
	pass.Add(root, "sub/new.yaml")
	pass.Remove(pass.Resources[1])
	pass.Move(pass.Resources[2], "kept.yaml")
}

func rearrangeTrees(list *framework.ResourceList) error {
	added, moved := yaml.MustParse(newMap), list.Items[2]
	list.Items[0].Field("data").Value.Field("colour").Value.YNode().LineComment = "# kpt-set: ${colour}"
	list.Items = []*yaml.RNode{list.Items[0], moved, added}
	for _, err := range []error{
		added.PipeE(yaml.SetAnnotation(function.PathAnnotation, "sub/new.yaml")),
		moved.PipeE(yaml.SetAnnotation(function.PathAnnotation, "kept.yaml")),
		moved.PipeE(yaml.SetAnnotation(function.IndexAnnotation, "1")),
		moved.PipeE(yaml.SetAnnotation(function.PackageAnnotation, list.Items[0].GetAnnotations()[function.PackageAnnotation])),
	} {
		if err != nil {
			return err
		}
	}
	return nil
}

func throughProcess(t *testing.T, f *function.Function, input string) string {
	t.Helper()
	var out strings.Builder
	if err := framework.Execute(f, &kio.ByteReadWriter{Reader: strings.NewReader(input), Writer: &out, KeepReaderAnnotations: true}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAddRemoveAndMove(t *testing.T) {
	runs := map[string]func(*function.Pass){
		"nodes": rearrangeNodes,
		"trees": func(pass *function.Pass) { pass.Delegate(framework.ResourceListProcessorFunc(rearrangeTrees)) },
	}
	for name, run := range runs {
		f := &function.Function{Name: name, Run: run}
		served, stderr, _ := overWire(f, listOfMaps())
		for driver, output := range map[string]string{"Serve": served + stderr, "Process": throughProcess(t, f, listOfMaps())} {
			list, err := function.ParseList("output", []byte(output))
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, r := range list.Resources {
				got = append(got, fmt.Sprintf("%s %s %d %s", r.Name(), r.Path, r.Index, document.Text(r.Annotation(function.PackageAnnotation))))
			}
			want := []string{"kept kept.yaml 0 /pkg", "moved kept.yaml 1 /pkg", "new sub/new.yaml 0 /pkg/sub"}
			if !slices.Equal(got, want) || !strings.Contains(output, "# of moved") || strings.Contains(output, "red # kpt-set:") != (name == "trees") {
				t.Errorf("%s through %s: got %q, want %q with the comments, in:\n%s", name, driver, got, want, output)
			}
		}
	}
}

func TestDelegateThatChangesNothingKeepsEveryByte(t *testing.T) {
	idle := &function.Function{Name: "idle", Run: func(pass *function.Pass) {
		pass.Delegate(framework.ResourceListProcessorFunc(func(*framework.ResourceList) error { return nil }))
	}}
	bare := "kind: ResourceList\nitems:\n- {apiVersion: v1, kind: A, metadata: &m {name: a}}\n- {apiVersion: v1, kind: B, metadata: *m}\n"
	for _, input := range []string{listOfMaps(), fromKustomize(t, ""), bare} {
		if stdout, stderr, _ := overWire(idle, input); stdout != input {
			t.Errorf("got:\n%s%swant:\n%s", stderr, stdout, input)
		}
	}
}

func TestPanicIsAFindingAndUndoesAll(t *testing.T) {
	f := &function.Function{Name: "crash", Run: func(pass *function.Pass) {
		rearrangeNodes(pass)
		function.Annotate(pass.Resources[0], "half", "done")
		panic("oops")
	}}
	stdout, stderr, status := overWire(f, listOfMaps())
	if status != 1 || !strings.Contains(stderr, "crash crashed: oops [function-failed]") || !strings.HasPrefix(stdout, listOfMaps()) {
		t.Errorf("exit status %d:\n%s%s", status, stderr, stdout)
	}
}

func TestPassHasTheCallersContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var seen error
	f := &function.Function{Run: func(pass *function.Pass) { seen = pass.Context().Err() }}
	f.Apply(ctx, function.Input{})
	if seen == nil {
		t.Error("the function does not see that its run is to stop")
	}
}
