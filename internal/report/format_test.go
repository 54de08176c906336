package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// awkward holds texts that mean something to a terminal, a CI runner, or one of the formats.
var awkward = []string{
	"::error::x", "  ::error::x", "a%0A::error::x", "##[error]x", `<a b="c">&amp;]]>`, `it's "so" \`, "a\n::error::x", "a\r::error::x",
	"\x1b[31mx\x1b]0;title\a", "\u009b31m\x7f", "a\u202eb\u2028c\U000e0001", "a,line=9:b", "a#b?c d", "né 名",
}

func write(t *testing.T, r Report, format string) string {
	t.Helper()
	var out bytes.Buffer
	i := slices.IndexFunc(Formats(), func(f Format) bool { return f.Name == format })
	if err := Formats()[i].Write(r, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func decode[T any](t *testing.T, unmarshal func([]byte, any) error, text string) (value T) {
	t.Helper()
	if err := unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

func everywhere(text string) finding.Finding {
	return finding.Finding{
		Rule: text, Severity: finding.Error, Message: text, Hint: text, Field: text, Proposed: text,
		Resource: &finding.Resource{Kind: "ConfigMap", Name: text}, Position: finding.Position{File: text, Line: 3, Column: 2},
	}
}

func TestNoFormatLetsTextAct(t *testing.T) {
	for _, format := range Formats() {
		for _, text := range awkward {
			for column := range 5 {
				f := everywhere(text)
				f.Excerpt, f.Column = text, column
				r := Report{Findings: []finding.Finding{f}}
				got := write(t, r, format.Name)
				commands := 0
				for line := range strings.Lines(got) {
					if strings.HasPrefix(strings.TrimSpace(line), "::") {
						commands++
					}
				}
				control := strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) })
				if control || strings.Contains(got, "##[") || commands != map[string]int{"github": 1}[format.Name] {
					t.Errorf("%s lets %q act: %q", format.Name, text, got)
				}
				if write(t, r, format.Name) != got {
					t.Errorf("%s differs between runs", format.Name)
				}
			}
		}
	}
}

func TestTextIsReadBack(t *testing.T) {
	for _, text := range awkward {
		t.Run(text, func(t *testing.T) {
			r := Report{Findings: []finding.Finding{everywhere(text)}}
			shown := finding.Printable(text)
			both := shown + "\nhint: " + shown

			if got := decode[Report](t, json.Unmarshal, write(t, r, "json")); !reflect.DeepEqual(got, r) {
				t.Errorf("json gives %+v", got)
			}

			result := decode[sarifLog](t, json.Unmarshal, write(t, r, "sarif")).Runs[0].Results[0]
			uri, err := url.Parse(result.Locations[0].Physical.Artifact.URI)
			if err != nil || strings.TrimPrefix(uri.Path, "./") != text || result.Message.Text != both {
				t.Errorf("sarif gives %+v, %v", result, err)
			}

			if got := decode[[]gitlabIssue](t, json.Unmarshal, write(t, r, "gitlab"))[0]; got.Location.Path != text || got.Description != both {
				t.Errorf("gitlab gives %+v", got)
			}

			if got := decode[junitSuites](t, xml.Unmarshal, write(t, r, "junit")).Suite.Cases[0]; got.File != shown || got.Failure.Message != shown {
				t.Errorf("junit gives %+v", got)
			}

			line, _, _ := strings.Cut(strings.TrimPrefix(write(t, r, "github"), "::error "), "\n")
			properties, data, _ := strings.Cut(line, "::")
			got := append(strings.Split(properties, ","), data)
			for i := range got {
				got[i], _ = url.PathUnescape(got[i])
			}
			if !slices.Equal(got, []string{"file=" + shown, "line=3", "col=2", "title=" + shown, both}) {
				t.Errorf("github gives %q", got)
			}
		})
	}
}

func TestSARIFMessageHasNoLinkOrPlaceholder(t *testing.T) {
	r := Report{Findings: []finding.Finding{Drift.New("[a](b) {0}")}}
	if got := decode[sarifLog](t, json.Unmarshal, write(t, r, "sarif")).Runs[0].Results[0].Message.Text; got != `[a\](b) {{0}}` {
		t.Errorf("got %q", got)
	}
}

func TestEmptyReportsHoldEmptyLists(t *testing.T) {
	for format, want := range map[string]string{
		"text": "0 errors, 0 warnings\n", "github": "0 errors, 0 warnings\n", "json": `"findings": []`,
		"sarif": `"results": []`, "gitlab": "[]\n", "junit": `tests="1" failures="0"`,
	} {
		if got := write(t, Report{}, format); !strings.Contains(got, want) {
			t.Errorf("%s gives %q", format, got)
		}
	}
}

func TestFingerprintsDifferAndSurviveMoves(t *testing.T) {
	at := func(line int) finding.Finding {
		return Drift.New("on line %d", line).At(finding.Position{File: "a.yaml", Line: line})
	}
	before, after := fingerprints([]finding.Finding{at(1), at(2)}), fingerprints([]finding.Finding{at(7), at(9)})
	if before[0] == before[1] || !slices.Equal(before, after) {
		t.Errorf("got %v, then %v", before, after)
	}
}

func TestLongLineIsCutAroundTheCaret(t *testing.T) {
	line, indent := excerpt(strings.Repeat("a", 500)+"X"+strings.Repeat("b", 500), 501)
	if len(line) > 200 || line[len(indent)] != 'X' {
		t.Errorf("got:\n%s\n%s^", line, indent)
	}
}

func TestFindingsPastGitHubsLimitGiveTheirPlaces(t *testing.T) {
	got := write(t, many(12), "github")
	if strings.Contains(got, "::9.yaml:2:1: ") || !strings.Contains(got, "::10.yaml:2:1: ") || !strings.Contains(got, "::11.yaml:2:1: ") {
		t.Errorf("got:\n%s", got)
	}
}

// GitLab keeps one test case of a name, and one issue of a fingerprint.
func TestFindingsAtOnePlaceStayApartForGitLab(t *testing.T) {
	at := finding.Position{File: "a.yaml", Line: 1, Column: 1}
	r := Report{Findings: []finding.Finding{Drift.New("one").At(at), Drift.New("two").At(at)}}
	suites, issues := decode[junitSuites](t, xml.Unmarshal, write(t, r, "junit")), decode[[]gitlabIssue](t, json.Unmarshal, write(t, r, "gitlab"))
	if cases := suites.Suite.Cases; cases[0].Name == cases[1].Name || suites.Tests != 2 || suites.Failures != 2 || issues[0].Fingerprint == issues[1].Fingerprint {
		t.Errorf("got %+v and %+v", suites, issues)
	}
}
