package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A Format is one way to write a report.
type Format struct {
	Name  string
	Write func(Report, io.Writer) error
	// TellsCoverage is set if the format itself says what was and was not checked.
	TellsCoverage bool
}

// Formats lists every format, the default first.
func Formats() []Format {
	return []Format{
		{"text", Report.writeText, true},
		{"json", Report.writeJSON, true},
		{"sarif", Report.writeSARIF, false},
		{"junit", Report.writeJUnit, false},
		{"github", Report.writeGitHub, true},
		{"gitlab", Report.writeGitLab, false},
		{"markdown", Report.writeMarkdown, true},
	}
}

// The JSON report. Its keys stay once released.
type (
	jsonReport struct {
		Findings   []finding.Finding `json:"findings"`
		Checked    []Count           `json:"checked,omitempty"`
		Since      *Comparison       `json:"since,omitempty"`
		NotChecked []jsonGap         `json:"notChecked,omitempty"`
	}
	jsonGap struct {
		What string `json:"what"`
		Name string `json:"name"`
		finding.Finding
	}
)

func (r Report) writeJSON(w io.Writer) error {
	report := jsonReport{Findings: []finding.Finding{}, Checked: r.Checked, Since: r.Comparison}
	for _, f := range r.distinct() {
		if isGap(f) {
			report.NotChecked = append(report.NotChecked, jsonGap{f.Gap.What, f.Gap.Name, f})
		} else {
			report.Findings = append(report.Findings, f)
		}
	}
	return encodeJSON(w, report)
}

// encodeJSON also escapes what a terminal or a CI runner would act on. Such text occurs only
// inside strings, so a JSON reader still gets the exact value.
func encodeJSON[T any](w io.Writer, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for _, r := range finding.EscapeRunnerCommands(string(data), `\u005b`) + "\n" {
		if r == '\n' || unicode.IsGraphic(r) {
			_, _ = out.WriteRune(r) // Flush returns the error
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
	}
	return out.Flush()
}
