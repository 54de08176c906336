package applyreplacements

import (
	"fmt"
	"strings"
	"testing"

	kustomize "sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/yaml"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

const shelves = `apiVersion: example.com/v1
kind: Shelf
metadata:
  name: top
  namespace: shop
  labels: {tier: high, example.com/side: left}
spec:
  image: example.com/cart:v1
  tags: [red, green]
  rows:
  - {name: first, note: a-b-c}
  - {name: second, note: d-e}
---
apiVersion: example.com/v2
kind: Shelf
metadata:
  name: bottom
  annotations: {owner: nobody}
spec:
  image: till
  tags: [blue]
  rows:
  - {name: first, note: f}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: values}
data: {word: new, path: left/middle/right}
extra: {nested: [one, two]}
`

const configHead = "apiVersion: fn.kpt.dev/v1alpha1\nkind: ApplyReplacements\nmetadata: {name: config}\n"

// TestAsKustomize holds every mix of these parts to kustomize's own filter, in the data and in whether it fails.
func TestAsKustomize(t *testing.T) {
	sources := []string{
		"{kind: ConfigMap}", "{name: values, fieldPath: data.path, options: {delimiter: /, index: 1}}",
		"{kind: ConfigMap, fieldPath: extra.nested.1}", "{namespace: shop, fieldPath: 'spec.rows.[name=second].name'}", "{kind: Shelf}",
	}
	selectors := []string{
		"select: {kind: Shelf}", "select: {group: example.com, version: v2}", "select: {name: 'to.*'}", "select: {labelSelector: tier=high}",
		"select: {kind: Shelf}, reject: [{name: top}]", "select: {kind: Shelf}, reject: [{annotationSelector: owner}]",
	}
	paths := []string{
		"spec.image", "spec.tags.0", "spec.tags.*", "spec.tags.1", "spec.tags.[=red]", "spec.rows.*.note", "spec.rows.[name=first].note",
		"spec.rows.[name=third].note", "spec.rows.[name=sec.*d].note", "metadata.labels.[example.com/side]", `metadata.labels.example\.com/side`,
		"spec.new.0.key", "spec.rows.0.missing", "metadata.name",
	}
	for _, source := range sources {
		for _, selector := range selectors {
			for _, path := range paths {
				for _, options := range []string{"{}", "{create: true}", "{delimiter: '-', index: 1}", "{delimiter: ':', index: -1}"} {
					compare(t, fmt.Sprintf("replacements: [{source: %s, targets: [{%s, fieldPaths: ['%s'], options: %s}]}]\n", source, selector, path, options))
				}
			}
		}
	}
	compare(t, "replacements: [{source: {kind: ConfigMap, fieldPath: extra}, targets: [{select: {kind: Shelf}, fieldPaths: [spec.rows, spec.copy], options: {create: true}}]}]\n")
}

func compare(t *testing.T, replacements string) {
	t.Helper()
	var filter kustomize.Filter
	nodes, err := kio.FromBytes([]byte(shelves))
	if err != nil || yaml.Unmarshal([]byte(replacements), &filter) != nil {
		t.Fatalf("the test is broken: %v\n%s", err, replacements)
	}
	nodes, refused := filter.Filter(nodes)
	files, outcome := functiontest.Apply(t, Function, map[string]string{"config.yaml": configHead + replacements, "a.yaml": shelves})
	if finding.Failed(outcome.Findings) != (refused != nil) {
		t.Fatalf("%skustomize says %v, and the function:\n%s", replacements, refused, functiontest.Text(outcome.Findings))
	}
	got, _ := document.Parse("", []byte(files["a.yaml"]))
	for i, node := range nodes {
		if want, _ := document.ParseValue(node.MustString()); !document.Equal(got.Roots[i], want) {
			t.Fatalf("%sgot:\n%s\nkustomize gives:\n%s", replacements, document.Encode(got.Roots[i]), node.MustString())
		}
	}
}

func FuzzPaths(f *testing.F) {
	f.Add("spec.rows.[name=first].note", "spec.rows.*.note", "-", true)
	f.Add("spec", `metadata.labels.[a.b].0.[=c]`, "", true)
	f.Add("spec.tags.-", `spec.rows.[name=^a$].\.`, "", false)
	f.Fuzz(func(t *testing.T, source, target, delimiter string, create bool) {
		quote := func(text string) string {
			return string(document.EncodeJSON(document.NewString(strings.ToValidUTF8(text, "?"))))
		}
		config := fmt.Sprintf("replacements: [{source: {name: top, fieldPath: %s}, targets: [{select: {}, fieldPaths: [%s], options: {delimiter: %s, create: %t}}]}]\n",
			quote(source), quote(target), quote(delimiter), create)
		files, outcome := functiontest.Apply(t, Function, map[string]string{"config.yaml": configHead + config, "a.yaml": shelves})
		if _, err := document.Parse("", []byte(files["a.yaml"])); err != nil || strings.Contains(functiontest.Text(outcome.Findings), "[function-failed]") {
			t.Errorf("%v\n%s", err, functiontest.Text(outcome.Findings))
		}
	})
}
