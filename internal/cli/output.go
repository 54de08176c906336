package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/krmpipe/krmpipe/internal/report"
	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// reporting holds the flags that say where findings go.
type reporting struct {
	requested []string
	outputs   []output
	// failOn is the least severity that fails the command. Empty means error.
	failOn finding.Severity
	// checked counts what the command went through, for the report's summary.
	checked       []report.Count
	comparison    *report.Comparison
	listUnchecked bool
	sources       report.Sources
	// terminal is where the report without a file goes.
	terminal io.Writer
}

// An output is a format and its file, which is "" for the terminal.
type output struct {
	report.Format
	file string
}

func formatNames() []string {
	var names []string
	for _, format := range report.Formats() {
		names = append(names, format.Name)
	}
	return names
}

func (r *reporting) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&r.requested, "format", nil,
		"report as `FORMAT[=FILE]`: "+strings.Join(formatNames(), ", ")+"; may be repeated (default text)")
	r.addUncheckedFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formatNames(), cobra.ShellCompDirectiveNoFileComp))
}

func (r *reporting) addUncheckedFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&r.listUnchecked, "list-unchecked", false, "list what could not be checked, and do not only count it")
}

// prepare checks the flags before any work is done. If stdout carries something else, the report goes to stderr.
func (r *reporting) prepare(a *app, stdoutTaken bool) error {
	r.terminal = a.stdout
	if stdoutTaken {
		r.terminal = a.stderr
	}
	onTerminal := 0
	for _, request := range r.requested {
		name, file, _ := strings.Cut(request, "=")
		i := slices.Index(formatNames(), name)
		if i < 0 {
			return fmt.Errorf("there is no format %q; %s", name, finding.Suggest(name, formatNames()))
		}
		if file == "-" {
			file = ""
		} else if file != "" {
			file = filepath.Clean(file)
			if slices.ContainsFunc(r.outputs, func(other output) bool { return other.file == file }) {
				return fmt.Errorf("two reports would be written to %q; give each its own file", file)
			}
		}
		r.outputs = append(r.outputs, output{report.Formats()[i], file})
		if file == "" {
			onTerminal++
		}
	}
	if onTerminal > 1 {
		return errors.New("only one format can go to the terminal; give the others as FORMAT=FILE")
	} else if onTerminal == 0 {
		r.outputs = append(r.outputs, output{Format: report.Formats()[0]})
	}
	return nil
}

// finish writes the reports, and sets the exit status.
func (r *reporting) finish(a *app, findings []finding.Finding) error {
	rep := report.Report{Findings: finding.Sorted(findings), Rules: a.rules().Rules(), FailOn: r.failOn, Checked: r.checked, Comparison: r.comparison, ListUnchecked: r.listUnchecked, Sources: r.sources}
	if slices.ContainsFunc(rep.Findings, rep.Fails) {
		a.status = statusFindings
	}
	var errs []error
	for _, out := range r.outputs {
		rep.Colour = out.file == "" && takesColour(r.terminal)
		if out.file != "" {
			var data bytes.Buffer
			errs = append(errs, out.Write(rep, &data), stage.Replace(out.file, data.Bytes()))
			continue
		}
		if !out.TellsCoverage {
			fmt.Fprint(a.stderr, rep.Coverage())
		}
		errs = append(errs, out.Write(rep, r.terminal))
	}
	return errors.Join(errs...)
}

func takesColour(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
