// Package finding holds what every function and command reports: findings under rules.
package finding

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Severity says how sure and how grave a finding is.
type Severity string

const (
	// Error is what can be proved wrong. It fails the run.
	Error Severity = "error"
	// Warning is what is legal but hazardous, or unknown.
	Warning Severity = "warning"
	// Info describes the run, and asks for nothing.
	Info Severity = "info"
)

// Rank is 0 for an error, and rises as severity falls.
func (s Severity) Rank() int { return slices.Index([]Severity{Error, Warning, Info}, s) }

// A Rule names one kind of fault. Its ID stays fixed once released.
type Rule struct {
	ID       string
	Severity Severity
	Summary  string
}

// New starts a finding under the rule, with no position.
func (r Rule) New(format string, args ...any) Finding {
	return Finding{Rule: r.ID, Severity: r.Severity, Message: fmt.Sprintf(format, args...)}
}

// Resource identifies the object that a finding is about.
type Resource struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// Position is a place in a file. Line and Column count from 1; zero means unknown.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Index counts the resources before this one in the file.
	Index int `json:"-"`
	// Excerpt is the text of the line, or empty where it might hold a secret.
	Excerpt string `json:"-"`
}

// String gives file:line:column, or as much of it as is known.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// A Finding is one fault or remark. It is also an error, so that code which cannot go on
// can return the position along with the cause.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Position
	Hint     string    `json:"hint,omitempty"`
	Resource *Resource `json:"resource,omitempty"`
	Field    string    `json:"field,omitempty"`
	// Subject is what the fault is about, such as the name of a missing file. A baseline tells
	// faults of one rule and field apart by it. It is never the value of a Secret or a setter.
	Subject string `json:"-"`
	// Proposed is the value that Field should have, where there is a single right one.
	Proposed string `json:"proposedValue,omitempty"`
	// Fix is nil if the finding has no single repair.
	Fix *Fix `json:"fix,omitempty"`
	// Builds names the builds that the finding occurs in.
	Builds []string `json:"builds,omitempty"`
	// Gap is set if the finding tells of no fault, but of something that was not checked.
	Gap Gap `json:"-"`
	// Unless, if set, is an object that the function could not see. The finding does not
	// hold if that is applied too.
	Unless *Resource `json:"-"`
	// Ignored is set if the object's annotation waives the rule. [Sorted] drops the finding.
	Ignored bool `json:"-"`
}

// A Gap is something that could not be checked. Reports count those of severity [Info] in one summary.
type Gap struct {
	// What is the sort of thing, as a noun that takes an s: "remote base", "unknown kind".
	What string
	// Name tells it from others of its sort. Gaps that are equal count once.
	Name string
}

// At returns the finding placed at p.
func (f Finding) At(p Position) Finding {
	f.Position = p
	return f
}

// About returns the finding with its subject.
func (f Finding) About(subject string) Finding {
	f.Subject = subject
	return f
}

// WithHint returns the finding with advice on what to write instead.
func (f Finding) WithHint(format string, args ...any) Finding {
	f.Hint = fmt.Sprintf(format, args...)
	return f
}

// Error gives the finding on one line, without its hint.
func (f Finding) Error() string {
	text := fmt.Sprintf("%s: %s [%s]", f.Severity, f.Message, f.Rule)
	if f.File != "" {
		text = fmt.Sprintf("%s: %s", f.Position, text)
	}
	return Printable(text)
}

// Text gives the finding and its hint as lines.
func (f Finding) Text() string {
	if f.Hint == "" {
		return f.Error() + "\n"
	}
	return f.Error() + "\n  hint: " + Printable(f.Hint) + "\n"
}

// Failed reports whether any finding is an error.
func Failed(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error && !f.Ignored })
}

// Sorted orders findings by position, drops the ignored, and keeps only the gravest of repeats.
// It reuses the slice.
func Sorted(findings []Finding) []Finding {
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.Ignored })
	order := func(a, b Finding) int {
		if c := cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Index, b.Index)); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(a.Column, b.Column), cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Message, b.Message), cmp.Compare(a.Field, b.Field))
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(order(a, b), cmp.Compare(a.Severity.Rank(), b.Severity.Rank()))
	})
	return slices.CompactFunc(findings, func(a, b Finding) bool { return order(a, b) == 0 })
}

// runnerCommand matches what GitHub, Azure Pipelines and TeamCity take for a command anywhere in a line.
var runnerCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(##(?i:vso|teamcity)?)\[`) })

// EscapeRunnerCommands writes bracket for the bracket of each command to a CI runner.
func EscapeRunnerCommands(text, bracket string) string {
	if !strings.Contains(text, "##") {
		return text
	}
	return runnerCommand().ReplaceAllString(text, "${1}"+bracket)
}

// Printable escapes what a terminal or a log reader would act on, line breaks included.
func Printable(text string) string {
	text = EscapeRunnerCommands(text, `\[`)
	unsafe := func(r rune) bool { return r != '\t' && !unicode.IsGraphic(r) }
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unsafe(r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
