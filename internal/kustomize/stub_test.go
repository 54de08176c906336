package kustomize

import (
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// However a file is cut into documents, its filled stubs are what kustomize reads from its text.
func FuzzStubs(f *testing.F) {
	const a, b = "apiVersion: v1\nkind: A\nmetadata:\n  name: a\ntext: |+\n  one\n\n", "apiVersion: v1\nkind: B\nmetadata: {name: b}\nlist: [1, no, ~]\n"
	for _, text := range []string{
		a + "---\n" + b,
		"---\n---\n# nothing\n---\n" + a + "--- # next\n" + b + "---",
		"\ufeff" + strings.ReplaceAll(a+"---\n"+b, "\n", "\r\n"),
		a + "...\n---\n" + b + "...\n",
		a + "--- {apiVersion: v1, kind: C, metadata: {name: c}}\n",
		a + "---\nnull\n---\n" + b,
		a + "----\n" + b,
		a + "base: &base {x: 1}\nmore: {<<: *base}\n---\n" + b,
		a + "---\napiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: C, metadata: {name: c}}]\n",
		`{"apiVersion": "v1", "kind": "A", "metadata": {"name": "a\u00e9"}}`,
		"apiVersion: v1\nkind: A\nmetadata:\n  name: \"\\t é\"\n  namespace: 12\n  labels:\n",
		"apiVersion: v1\nkind: A\nmetadata:\n  name: a\n  annotations: {n: 1, list: [x]}\n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := &tree.File{Path: "objects.yaml", Data: []byte(text)}
		file.Parse(file.Data)
		r := &recording{graph: NewGraph(nil), withSchemas: true}
		if file.Doc == nil || r.graph.prepare(file).fault != nil {
			return
		}
		want, wantErr := readAsKustomize(file.Data, func(*resource.Resource) *object { return nil })
		stubs, _ := r.stubbed(file)
		got, err := readAsKustomize(stubs, r.fill)
		if (err == nil) != (wantErr == nil) || !slices.EqualFunc(got, want, document.Equal) {
			t.Errorf("from the stubs\n%s\nkustomize reads %s (%v), and from the text %s (%v)", stubs, show(got), err, show(want), wantErr)
		}
	})
}

func readAsKustomize(text []byte, fill func(*resource.Resource) *object) (roots []*document.Node, err error) {
	defer func() {
		if recover() != nil {
			roots, err = nil, errPanic
		}
	}()
	objects, err := provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes(text)
	for _, res := range objects {
		fill(res)
		roots = append(roots, res.YNode())
	}
	return roots, err
}

func show(roots []*document.Node) []byte { return document.EncodeJSON(document.NewList(roots...)) }
