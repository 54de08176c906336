package report

import (
	"encoding/json"
	"io"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A Format is one way to write a report.
type Format struct {
	Name  string
	Write func(Report, io.Writer) error
}

// Formats lists every format, the default first.
func Formats() []Format {
	return []Format{
		{"text", Report.writeText},
		{"json", Report.writeJSON},
		{"sarif", Report.writeSARIF},
		{"junit", Report.writeJUnit},
		{"github", Report.writeGitHub},
		{"gitlab", Report.writeGitLab},
	}
}

func (r Report) writeJSON(w io.Writer) error {
	return encodeJSON(w, struct {
		Findings []finding.Finding `json:"findings"`
	}{append([]finding.Finding{}, r.Findings...)})
}

func encodeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
