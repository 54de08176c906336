package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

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

// encodeJSON also escapes what a terminal or a CI runner would act on. Such text occurs only
// inside strings, so a JSON reader still gets the exact value.
func encodeJSON[T any](w io.Writer, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for _, r := range strings.ReplaceAll(string(data), "##[", `##\u005b`) + "\n" {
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
