package function

import (
	"bytes"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// paint gives each Wall the configured colour, and refuses each Window.
var paint = &Function{Name: "paint", Doc: "# paint\n", Run: func(p *Pass) {
	colour := p.Settings("colour").Text("colour")
	for _, r := range p.Resources {
		if r.Kind() == "Wall" {
			r.File.Put(r.Root, "colour", document.NewString(colour))
		} else if r.Kind() == "Window" {
			p.Report(r, document.Get(r.Root, "kind"), finding.Rule{ID: "glass", Severity: finding.Error}.New("no").WithHint("a: b").WithGuess(r.SetEdit(document.Get(r.Root, "kind"), "Wall")))
		}
	}
}}

const (
	head = "kind: ResourceList\nfunctionConfig: {kind: ConfigMap, data: {colour: red}}\n"
	wall = "- apiVersion: v1\n  kind: Wall\n  colour:   blue # c\n"
	door = "- {kind: Door,   apiVersion: v1}\n"
)

func TestServe(t *testing.T) {
	window := func(annotations string) string {
		return "- apiVersion: v1\n  kind: Window\n  metadata: {name: w, annotations: {" + annotations + "}}\n"
	}
	inSubpackage := PathAnnotation + ": w.yaml, " + IndexAnnotation + ": '2', " + PackageAnnotation + ": /p/sub"
	inRoot := "- {apiVersion: v1, kind: A, metadata: {annotations: {" + PackageAnnotation + ": /p}}}\n"
	tests := []struct {
		name, in, stdout, stderr string
		status                   int
	}{
		{name: "items keep their order and bytes", in: head + "items:\n" + wall + door,
			stdout: head + "items:\n" + strings.Replace(wall, "blue", "red", 1) + door},
		{name: "earlier results are dropped", in: head + "results: [{message: old}]\nitems: []\n", stdout: head + "items: []\n"},
		{name: "items are always there", in: head, stdout: head + "items: []\n"},
		{name: "JSON stays JSON", in: `{"kind":"ResourceList","items":[{"apiVersion":"v1","kind":"Wall"}]}`,
			stdout: `{"kind":"ResourceList","items":[{"apiVersion":"v1","kind":"Wall", "colour": ""}]}`},
		{name: "an error changes no item", in: head + "items:\n" + wall + window(""), status: 1,
			stdout: head + "items:\n" + wall + window("") + `results:
- message: "no"
  severity: error
  resourceRef:
    apiVersion: v1
    kind: Window
    name: w
  field:
    path: kind
    proposedValue: Wall
  tags:
    column: "9"
    hint: "a: b"
    line: "8"
    rule: glass
`, stderr: "<stdin>:8:9: error: no [glass]\n  hint: a: b\n"},
		{name: "a subpackage's file is named from the root", in: head + "items:\n" + inRoot + window(inSubpackage), status: 1,
			stdout: "  file:\n    path: sub/w.yaml\n    index: 2\n", stderr: "sub/w.yaml: error: no"},
		{name: "misspelt key", in: "kind: ResourceList\nfunctionConfig: {kind: Paint, color: red}\n", status: 1, stderr: `did you mean "colour"?`},
		{name: "empty input", status: 1, stderr: "is empty"},
		{name: "bare resource", in: "kind: Wall\n", status: 1, stderr: "<stdin>:1:1: error: the input is not one ResourceList"},
		{name: "null item", in: head + "items:\n- ~\n", status: 1, stderr: "<stdin>:4:3: error: the input has null among its items"},
		{name: "items of the wrong shape", in: head + "items: {a: b}\n", status: 1, stderr: "has a map as its items"},
		{name: "metadata of the wrong shape", in: head + "items:\n- {apiVersion: v1, kind: A, metadata: [a]}\n", status: 1, stderr: "has a list as its metadata"},
		{name: "annotation that is no string", in: head + "items:\n- {apiVersion: v1, kind: A, metadata: {annotations: {a: 1}}}\n", stderr: "warning: A has an integer under"},
		{name: "duplicate key", in: head + "items:\n- {apiVersion: v1, kind: A, x: 1, x: 2}\n", stderr: "<stdin>:4:35: warning: A has the key \"x\" twice"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var stdout, stderr bytes.Buffer
			status := Serve(paint, nil, strings.NewReader(test.in), &stdout, &stderr)
			whole := test.stdout == "" || test.stdout[0] == ' ' || stdout.String() == test.stdout
			if status != test.status || !whole || !strings.Contains(stdout.String(), test.stdout) || !strings.Contains(stderr.String(), test.stderr) {
				t.Errorf("exit status %d\nstdout:\n%s\nstderr:\n%s", status, &stdout, &stderr)
			}
		})
	}
}

func TestHelpIsTheREADME(t *testing.T) {
	var stdout bytes.Buffer
	if status := Serve(paint, []string{"--help"}, nil, &stdout, nil); status != 0 || stdout.String() != paint.Doc {
		t.Errorf("exit status %d with %q", status, &stdout)
	}
}

func TestFunctionIsAProcessor(t *testing.T) {
	execute := func(items string) (string, error) {
		var out bytes.Buffer
		in := strings.NewReader("apiVersion: config.kubernetes.io/v1\n" + head + "items:\n" + items)
		err := framework.Execute(paint, &kio.ByteReadWriter{Reader: in, Writer: &out})
		return out.String(), err
	}
	if out, err := execute(wall); err != nil || !strings.Contains(out, "colour: red # c") {
		t.Errorf("got %v with\n%s", err, out)
	}
	if out, err := execute(wall + "- {apiVersion: v1, kind: Window}\n"); err == nil || !strings.Contains(out, "colour: blue") || !strings.Contains(out, "rule: glass") {
		t.Errorf("got %v with\n%s", err, out)
	}
}
