package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

func stored(t *testing.T, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "baseline.json")
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return name
}

// Repositories hold files like the fixture, so it must never be regenerated.
func TestVersion1BaselineOpens(t *testing.T) {
	b, err := ReadBaseline("testdata/baseline-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	subject := func(name, field, message string) finding.Finding {
		return finding.Finding{
			Rule: "subject-namespace-missing", Message: message, Field: field,
			Resource: &finding.Resource{Kind: "RoleBinding", Name: name}, Position: finding.Position{File: "testdata/apps/rbac.yaml", Line: len(message)},
		}
	}
	got := b.Subtract([]finding.Finding{
		{Rule: "namespace-missing", Position: finding.Position{File: "<stdin>"}},
		subject("other", "subjects[0].name", "another object"),
		subject("cart", "subjects[4].name", "any wording"),
		subject("cart", "subjects[5].name", "any other wording"),
		subject("cart", "subjects[6].name", "one too many"),
	})
	if len(got) != 2 || got[0].Message != "another object" || got[1].Message != "one too many" {
		t.Errorf("left %v", got)
	}
}

func TestBaselineKeepsAnyFileName(t *testing.T) {
	for _, file := range append([]string{"<a>.yaml", "caf\xe9.yaml"}, awkward...) {
		name := stored(t, "")
		at := func(path string) []finding.Finding {
			return []finding.Finding{Drift.New("m").At(finding.Position{File: path})}
		}
		t.Chdir(filepath.Dir(name))
		if err := os.WriteFile(name, NewBaseline(name, at(file)).Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
		t.Chdir(filepath.Dir(filepath.Dir(name)))
		b, err := ReadBaseline(name)
		if err != nil || len(b.Subtract(at(filepath.Base(filepath.Dir(name))+"/"+file))) > 0 {
			t.Errorf("%q is new when seen from another folder: %v", file, err)
		}
	}
}

func TestOtherFilesAreRefusedAsBaselines(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 3, "findings": []}`:       "version 3 needs a newer krmpipe",
		`{"findings": {"a": 1}, "version": 3}`: "version 3 needs a newer krmpipe",
		`{"findings": []}`:                     "not a baseline",
		`{"version": 1}`:                       "not a baseline",
		`{"version": 1, "findings": [`:         "not a baseline",
		``:                                     "not a baseline",
	} {
		if _, err := ReadBaseline(stored(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}
