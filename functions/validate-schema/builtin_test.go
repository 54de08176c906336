package validateschema

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

// validObjects returns an object of every built-in kind that people write. `make e2e` shows that the API server takes them.
func validObjects(t *testing.T) []*document.Resource {
	t.Helper()
	names, _ := filepath.Glob("testdata/valid/*.yaml")
	var objects []*document.Resource
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		file, err := document.Parse(name, data)
		if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, file.Resources()...)
	}
	if len(objects) < 50 {
		t.Fatalf("testdata/valid has only %d objects", len(objects))
	}
	return objects
}

func TestValidObjectsDrawNothing(t *testing.T) {
	if found := Function.Apply(t.Context(), function.Input{Resources: validObjects(t)}).Findings; len(found) > 0 {
		t.Error(functiontest.Text(found))
	}
}

// Each value in turn is replaced by one of another type, and by a variable.
func TestOneChangedValue(t *testing.T) {
	for _, r := range validObjects(t) {
		judge := func(target function.Target) []finding.Finding {
			return Function.Apply(t.Context(), function.Input{Resources: []*document.Resource{r}, Target: target}).Findings
		}
		for _, holder := range slices.Collect(document.Nodes(r.Root)) {
			for i, value := range holder.Content {
				if document.TypeOf(holder) == document.Map && i%2 == 0 || holder == r.Root && i < 4 {
					continue // a key, the apiVersion or the kind
				}
				path := r.FieldPath(value)
				holder.Content[i] = document.NewPlain("null")
				if found := judge(function.Target{}); slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Rule == function.Failed.ID }) {
					t.Errorf("null at %s of %s gives:\n%s", path, r, functiontest.Text(found))
				}
				holder.Content[i] = document.NewList(document.NewList(value))
				if found := judge(function.Target{}); len(found) > 1 {
					t.Errorf("a list at %s of %s gives:\n%s", path, r, functiontest.Text(found))
				}
				holder.Content[i] = document.NewString("${LATER}")
				if found := judge(function.Target{Applier: function.Flux, Variables: true}); len(found) > 0 {
					t.Errorf("a variable at %s of %s gives:\n%s", path, r, functiontest.Text(found))
				}
				holder.Content[i] = value
			}
		}
	}
}

func TestEachOfManyFaultsIsReported(t *testing.T) {
	const many = 500
	text := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	for i := range many {
		text += fmt.Sprintf("key%d: value\n", i)
	}
	if _, outcome := functiontest.Apply(t, Function, map[string]string{"a.yaml": text}); len(outcome.Findings) != many {
		t.Errorf("got %d findings, want %d", len(outcome.Findings), many)
	}
}
