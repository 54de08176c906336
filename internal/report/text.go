// Package report writes findings and diffs for people and for machines.
package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A Report is all that one command found, sorted.
type Report struct {
	Findings []finding.Finding
	// Rules describes the rules that findings may name.
	Rules []finding.Rule
	// FailOn is the least severity that fails the command. Empty means error.
	FailOn finding.Severity
	// Colour allows terminal colours in the text format.
	Colour bool
}

// Fails reports whether a finding fails the command.
func (r Report) Fails(f finding.Finding) bool {
	return f.Severity.Rank() <= max(r.FailOn.Rank(), 0)
}

// The terminal's codes for bold, faint and three colours.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	yellow = "1;33"
	cyan   = "36"
)

func (r Report) paint(code, text string) string {
	if !r.Colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (r Report) writeText(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, f := range r.Findings {
		colour := [...]string{red, yellow, cyan}[f.Severity.Rank()]
		if f.File != "" {
			fmt.Fprint(out, r.paint(bold, unmistakable(f.Position)+":"), " ")
		}
		fmt.Fprintln(out, r.paint(colour, string(f.Severity)+":"), finding.Printable(f.Message), r.paint(faint, "["+finding.Printable(f.Rule)+"]"))
		if f.Excerpt != "" && f.Severity != finding.Info {
			line, caret := excerpt(f.Excerpt, f.Column)
			gutter := fmt.Sprintf("%5d | ", f.Line)
			fmt.Fprintln(out, r.paint(faint, gutter)+line)
			fmt.Fprintln(out, r.paint(faint, fmt.Sprintf("%*s", len(gutter), "| "))+caret+r.paint(colour, "^"))
		}
		if f.Hint != "" {
			fmt.Fprintln(out, " ", r.paint(cyan, "hint:"), finding.Printable(f.Hint))
		}
	}
	fmt.Fprintln(out, r.tally())
	return out.Flush()
}

// tally is the closing count.
func (r Report) tally() string {
	counts := map[finding.Severity]int{}
	for _, f := range r.Findings {
		counts[f.Severity]++
	}
	return finding.Count(counts[finding.Error], "error") + ", " + finding.Count(counts[finding.Warning], "warning")
}

// unmistakable escapes a position that starts a line, where a CI runner would take `::` for a command.
func unmistakable(at finding.Position) string {
	path := finding.Printable(at.String())
	if strings.HasPrefix(strings.TrimSpace(path), "::") {
		return "./" + path
	}
	return path
}

// excerpt returns the part of a line around a column, and the blanks that lead to that column.
func excerpt(text string, column int) (line, indent string) {
	const before, after = 80, 100
	runes := []rune(text)
	at := min(max(column-1, 0), len(runes))
	// The line is escaped whole, since the column may fall inside a sequence that needs it.
	start := max(at-before, 0)
	head := finding.Printable(string(runes[start:at]))
	tail := strings.TrimPrefix(finding.Printable(string(runes[start:min(at+after, len(runes))])), head)
	if at > before {
		head = "..." + head
	}
	if at+after < len(runes) {
		tail += "..."
	}
	return head + tail, strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, head)
}
