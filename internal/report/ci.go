package report

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// withHint returns the message, the builds and the hint on a line each.
func withHint(f finding.Finding) string {
	text := finding.Printable(f.Message)
	if len(f.Builds) > 0 {
		text += "\nin: " + finding.Printable(someBuilds(f.Builds))
	}
	if f.Hint != "" {
		text += "\nhint: " + finding.Printable(f.Hint)
	}
	return text
}

// mostAnnotations is how many of one severity GitHub shows for a step.
const mostAnnotations = 10

// writeGitHub writes the workflow commands that GitHub shows as annotations.
func (r Report) writeGitHub(w io.Writer) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := func(text string) string {
		return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data.Replace(finding.Printable(text)))
	}
	out := bufio.NewWriter(w)
	counts := map[finding.Severity]int{}
	for _, f := range r.listed() {
		// The log has every message, but no place. So one that gets no annotation must give its own.
		if counts[f.Severity]++; counts[f.Severity] > mostAnnotations && f.File != "" {
			f.Message = fmt.Sprintf("%s: %s [%s]", f.Position, f.Message, f.Rule)
		}
		fmt.Fprintf(out, "::%s ", [...]string{"error", "warning", "notice"}[f.Severity.Rank()])
		if f.File != "" {
			fmt.Fprintf(out, "file=%s,line=%d,col=%d,", property(f.File), max(f.Line, 1), max(f.Column, 1))
		}
		fmt.Fprintf(out, "title=%s::%s\n", property(f.Rule), data.Replace(withHint(f)))
	}
	fmt.Fprintln(out, r.Coverage()+r.tally())
	return out.Flush()
}

type gitlabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// writeGitLab writes a code quality report.
func (r Report) writeGitLab(w io.Writer) error {
	issues := []gitlabIssue{}
	findings := r.listed()
	for i, fingerprint := range fingerprints(findings) {
		f := findings[i]
		issue := gitlabIssue{Description: withHint(f), CheckName: f.Rule, Fingerprint: fingerprint}
		issue.Severity = [...]string{"major", "minor", "info"}[f.Severity.Rank()]
		issue.Location.Path, issue.Location.Lines.Begin = cmp.Or(f.File, "."), max(f.Line, 1)
		issues = append(issues, issue)
	}
	return encodeJSON(w, issues)
}

type (
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suite junitSuite `xml:"testsuite"`
	}
	junitCounts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
	}
	junitSuite struct {
		Name string `xml:"name,attr"`
		junitCounts
		Skipped int         `xml:"skipped,attr"`
		Cases   []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		File    string        `xml:"file,attr,omitempty"`
		Line    int           `xml:"line,attr,omitempty"`
		Failure *junitFailure `xml:"failure"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitFailure struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr"`
		Text    string `xml:",chardata"`
	}
)

// writeJUnit writes a test case for each finding. It is a failure if it fails the command.
func (r Report) writeJUnit(w io.Writer) error {
	suite, seen := junitSuite{Name: "krmpipe"}, map[string]int{}
	for _, f := range r.listed() {
		c := junitCase{Name: finding.Printable(fmt.Sprintf("%s %s", f.Position, f.Rule)), Class: finding.Printable(f.Rule), File: finding.Printable(f.File), Line: f.Line}
		// GitLab keeps only the first case of a name.
		if seen[c.Name]++; seen[c.Name] > 1 {
			c.Name = fmt.Sprintf("%s (%d)", c.Name, seen[c.Name])
		}
		if r.Fails(f) {
			c.Failure = &junitFailure{finding.Printable(f.Message), string(f.Severity), f.Text()}
			suite.Failures++
		} else {
			c.Output = f.Text()
		}
		suite.Cases = append(suite.Cases, c)
	}
	// Readers take a report with no case for a broken one.
	if len(suite.Cases) == 0 {
		suite.Cases = []junitCase{{Name: "no findings", Class: "krmpipe"}}
	}
	suite.Tests = len(suite.Cases)
	data, err := xml.MarshalIndent(junitSuites{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}
