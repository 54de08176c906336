package preview

import (
	"bytes"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/internal/change"
	"github.com/krmpipe/krmpipe/internal/report"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// diffOf compares two files, and reports false unless both parse.
func diffOf(t *testing.T, before, after string) (string, bool) {
	t.Helper()
	var states []*change.State
	for _, text := range []string{before, after} {
		file, err := document.Parse("a.yaml", []byte(text))
		if err != nil {
			return "", false
		}
		states = append(states, change.NewState(&units.Set{Objects: file.Resources(), Target: function.Target{Applier: function.Unknown}}, function.Known{}))
	}
	unit := &units.Unit{Path: "a.yaml"}
	d := compare(change.Update{Pair: &change.Pair{Before: unit, After: unit}, Was: states[0], Is: states[1]}, nil, nil)
	var out bytes.Buffer
	if err := (report.Changes{Comparison: &report.Comparison{}, Objects: d.changes}).WriteText(&out); err != nil {
		t.Fatal(err)
	}
	return out.String(), true
}

// secretForms holds the places where a file may have the value of a Secret.
var secretForms = []string{
	"{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: HUNTER}}",
	"{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: \"one\\nHUNTER\\n\"}}",
	"{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: [HUNTER]}}",
	"{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: HUNTER}",
	"{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: HUNTER}}]}",
	`{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"HUNTER"}}'}}}`,
	"{apiVersion: example.com/v1, kind: Release, metadata: {name: a}, spec: {extra: [{kind: Secret, metadata: {name: b}, data: {a: HUNTER}}]}}",
	"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {b.yaml: \"kind: Secret\\ndata: {a: HUNTER}\\n\"}}",
	"{apiVersion: example.com/v1, kind: Applier, metadata: {name: a}, spec: {patches: [{target: {kind: Secret}, patch: '[{op: add, path: /data/a, value: HUNTER}]'}]}}",
}

func TestASecretIsSaidToChangeAndNeverShown(t *testing.T) {
	for _, form := range secretForms {
		changed := strings.ReplaceAll(form, "HUNTER", "HUNTER2")
		for _, sides := range [][2]string{{form, changed}, {"", form}, {form, ""}} {
			got, _ := diffOf(t, sides[0], sides[1])
			if strings.Contains(got, "HUNTER") || !strings.Contains(got, hidden) || sides[1] == changed && !strings.Contains(got, changedMark) {
				t.Errorf("%q gives:\n%s", sides, got)
			}
		}
	}
}

func FuzzDiff(f *testing.F) {
	for i, form := range secretForms {
		f.Add(form, secretForms[(i+1)%len(secretForms)])
	}
	f.Add("apiVersion: v1\nkind: A\nmetadata: &m {name: a}\nspec: {<<: *m, b: [[], {c: ~}]}\n", "apiVersion: v1\nkind: A\nmetadata: {name: a}\nspec: >\n  a\n\n  b\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		if got, parses := diffOf(t, before, after); !parses {
			t.Skip("the input is not YAML")
		} else if strings.ContainsAny(got, "\x1b\a") {
			t.Errorf("the diff acts on a terminal: %q", got)
		}
		if got, _ := diffOf(t, after, after); !strings.HasPrefix(got, "no object has changed") {
			t.Errorf("a file differs from itself:\n%s", got)
		}
	})
}
