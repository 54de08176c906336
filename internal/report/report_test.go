package report

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

func gap(what, name string, severity finding.Severity) finding.Finding {
	return finding.Finding{Rule: "not-checked", Severity: severity, Message: "skipped " + name, Gap: finding.Gap{What: what, Name: name}}
}

func withGaps() Report {
	return Report{
		Checked: []Count{{"kpt package", 0}, {"kustomization", 2}, {"plain file", 1}},
		Findings: []finding.Finding{
			gap("unknown kind", "Shelf", finding.Info), gap("remote base", "a", finding.Info), gap("remote base", "a", finding.Info),
			gap("remote base", "b", finding.Info), gap("remote base", "raised", finding.Warning),
		},
	}
}

func textOf(t *testing.T, r Report) string {
	t.Helper()
	var out strings.Builder
	if err := r.writeText(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGapsAreCountedOnce(t *testing.T) {
	want := `warning: skipped raised [not-checked]
checked 2 kustomizations and 1 plain file
not checked: 2 remote bases and 1 unknown kind; --list-unchecked says which
0 errors, 1 warning
`
	if got := textOf(t, withGaps()); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestGapsAreListedOnRequestAndWhenTheyFail(t *testing.T) {
	asked, failing := withGaps(), withGaps()
	asked.ListUnchecked, failing.FailOn = true, finding.Info
	for _, r := range []Report{asked, failing} {
		if got := textOf(t, r); strings.Count(got, "info: skipped") != 3 {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestGapsStandApartInJSONAndEnterNoBaseline(t *testing.T) {
	var out strings.Builder
	if err := withGaps().writeJSON(&out); err != nil {
		t.Fatal(err)
	}
	var got jsonReport
	if err := json.Unmarshal([]byte(out.String()), &got); err != nil || len(got.Findings) != 1 || len(got.NotChecked) != 3 || got.NotChecked[0].Name != "Shelf" {
		t.Errorf("%v:\n%s", err, &out)
	}
	if left := NewBaseline("b.json", withGaps().Findings).Subtract(withGaps().Findings); len(left) != 4 {
		t.Errorf("left %v", left)
	}
}

func TestTextNamesFewBuildsAndCountsRepairs(t *testing.T) {
	placed := finding.Edit{Position: finding.Position{File: "a", Line: 1}}
	f := Drift.New("m")
	inMany := f.WithFix(placed)
	inMany.Builds = strings.Fields("a b c d e")
	got := textOf(t, Report{Findings: []finding.Finding{inMany, f.WithGuess(placed), f.WithFix(finding.Edit{}), f}})
	for _, want := range []string{"  in: the builds of a, b, c and 2 more\n", "4 errors, 0 warnings; krmpipe fix can repair 1, and 1 more with --unsafe\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}
