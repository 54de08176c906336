package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// The terminal's codes for bold, faint and four colours.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "32"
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
	for _, f := range r.listed() {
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
		if len(f.Builds) > 0 {
			fmt.Fprintln(out, " ", r.paint(cyan, "in:"), finding.Printable(someBuilds(f.Builds)))
		}
		if f.Hint != "" {
			fmt.Fprintln(out, " ", r.paint(cyan, "hint:"), finding.Printable(f.Hint))
		}
	}
	fmt.Fprintln(out, r.Coverage()+r.tally())
	return out.Flush()
}

// someBuilds names the first few builds, and counts the rest.
func someBuilds(builds []string) string {
	if len(builds) == 1 {
		return "the build of " + builds[0]
	}
	return "the builds of " + finding.Enumerate(finding.Some(builds, 3))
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
