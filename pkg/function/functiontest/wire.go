package functiontest

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// gist returns each result's rule and severity, which do not depend on where the input stood.
func gist(results framework.Results) []string {
	var lines []string
	for _, r := range results {
		if rule := r.Tags["rule"]; rule != "" {
			lines = append(lines, string(r.Severity)+" "+rule)
		} else {
			lines = append(lines, r.Message)
		}
	}
	slices.Sort(lines)
	return lines
}

// listOf wraps files in a ResourceList, with paths as an orchestrator adds them.
func listOf(t *testing.T, files map[string]string) []byte {
	t.Helper()
	in, _ := parse(t, files)
	list, items := function.NewList()
	for _, r := range in.Resources {
		function.Annotate(r, function.PathAnnotation, r.Path)
		items.Content = append(items.Content, r.Root)
	}
	if in.Config != nil {
		document.Add(list, "functionConfig", in.Config.Root)
	}
	return document.Encode(list)
}

// unplaced strips resources of their bookkeeping, and sorts them by kind and name, since a
// ResourceList has added and moved items in another order than their files do.
func unplaced(resources []*document.Resource) []*document.Resource {
	for _, r := range resources {
		annotations := r.File.EnsureMap(r.Root, "metadata", "annotations")
		for key := range document.Fields(document.Copy(annotations)) {
			if function.IsBookkeeping(key.Value) {
				r.File.Delete(annotations, key.Value)
			}
		}
	}
	slices.SortStableFunc(resources, func(a, b *document.Resource) int { return strings.Compare(a.String(), b.String()) })
	return resources
}

func checkWire(t *testing.T, f *function.Function, inputs, outputs map[string]string, want function.Outcome) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := function.Serve(f, nil, bytes.NewReader(listOf(t, inputs)), &stdout, &stderr)
	if failed := finding.Failed(want.Findings); status != map[bool]int{true: 1}[failed] {
		t.Errorf("over the wire the exit status is %d:\n%s", status, &stderr)
	}
	got, err := function.ParseList("stdout", stdout.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	expected, err := function.ParseList("want", listOf(t, outputs))
	if err != nil {
		t.Fatal(err)
	}
	same := document.Equal(document.Get(got.Root, "items"), document.Get(expected.Root, "items"))
	if len(want.Changes) > 0 {
		same = slices.EqualFunc(unplaced(got.Resources), unplaced(expected.Resources), func(a, b *document.Resource) bool {
			return document.Equal(a.Root, b.Root) && (a.Path == b.Path || a.Path == got.File.Name)
		})
	}
	if !same {
		t.Errorf("over the wire the items differ:\n%s", &stdout)
	}
	var results framework.Results
	if n := document.Get(got.Root, "results"); n != nil {
		if err := n.Decode(&results); err != nil {
			t.Fatal(err)
		}
	}
	if a, b := gist(results), gist(want.Results()); !slices.Equal(a, b) {
		t.Errorf("over the wire the results are\n%q, not\n%q", a, b)
	}
}
