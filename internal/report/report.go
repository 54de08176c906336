// Package report writes findings and diffs for people and for machines.
package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A Report is all that one command found, sorted.
type Report struct {
	Findings []finding.Finding
	// Checked counts what the command went through.
	Checked []Count
	// Comparison is set if only what has changed was checked.
	Comparison *Comparison
	// Rules describes the rules that findings may name.
	Rules []finding.Rule
	// FailOn is the least severity that fails the command. Empty means error.
	FailOn finding.Severity
	// ListUnchecked lists what was not checked among the findings.
	ListUnchecked bool
	// Colour allows terminal colours in the text format.
	Colour bool
	Sources
}

// Sources lets a report show fixes as text. Either both functions are nil, or neither is.
type Sources struct {
	// Preview returns what a fix would make of its files, or nil.
	Preview func(*finding.Fix) []stage.Change
	// Around returns the files that tell which lines are secret.
	Around func() []*document.File
}

// A Comparison says what a check of a change was compared with.
type Comparison struct {
	// Since is the revision as the user gave it, and Commit the start of the hash of the merge base.
	Since        string `json:"revision"`
	Commit       string `json:"commit"`
	ChangedFiles int    `json:"changedFiles"`
}

// A Count is a number of things of one sort.
type Count struct {
	// What is a noun that takes an s.
	What   string `json:"what"`
	Number int    `json:"count"`
}

// Fails reports whether a finding fails the command.
func (r Report) Fails(f finding.Finding) bool {
	return f.Severity.Rank() <= max(r.FailOn.Rank(), 0)
}

// isGap reports a finding that only says what was not checked. One whose severity the user has raised is more.
func isGap(f finding.Finding) bool { return f.Severity == finding.Info && f.Gap.What != "" }

// distinct returns the findings with only the first of each gap.
func (r Report) distinct() []finding.Finding {
	seen := map[finding.Gap]bool{}
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool {
		if !isGap(f) {
			return false
		}
		repeated := seen[f.Gap]
		seen[f.Gap] = true
		return repeated
	})
}

// listsGaps is also true if gaps fail the command, which must then say where they are.
func (r Report) listsGaps() bool { return r.ListUnchecked || r.FailOn == finding.Info }

// listed returns the findings that are shown one by one.
func (r Report) listed() []finding.Finding {
	if r.listsGaps() {
		return r.distinct()
	}
	return slices.DeleteFunc(slices.Clone(r.Findings), isGap)
}

// Coverage says what was and was not checked, in at most two lines.
func (r Report) Coverage() string {
	var checked, unchecked []string
	for _, count := range r.Checked {
		if count.Number > 0 {
			checked = append(checked, finding.Count(count.Number, count.What))
		}
	}
	gaps := map[string]int{}
	for _, f := range r.distinct() {
		if isGap(f) {
			gaps[f.Gap.What]++
		}
	}
	for _, what := range slices.Sorted(maps.Keys(gaps)) {
		unchecked = append(unchecked, finding.Count(gaps[what], what))
	}
	text := ""
	if checked != nil {
		text = "checked " + finding.Enumerate(checked) + r.Comparison.reaching() + "\n"
	} else if r.Comparison != nil {
		text = "checked nothing, as there is no manifest" + r.Comparison.reaching() + "\n"
	}
	switch {
	case unchecked == nil:
		return text
	case r.listsGaps():
		return text + "not checked: " + finding.Enumerate(unchecked) + "\n"
	}
	return text + "not checked: " + finding.Enumerate(unchecked) + "; --list-unchecked says which\n"
}

// reaching ends a sentence about what was checked. It is "" for nil.
func (c *Comparison) reaching() string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf(" within reach of %s since %s (%s)", finding.Count(c.ChangedFiles, "changed file"), finding.Printable(c.Since), c.Commit)
}

// tally is the closing count.
func (r Report) tally() string {
	counts := map[finding.Severity]int{}
	safe, guesses := 0, 0
	for _, f := range r.Findings {
		counts[f.Severity]++
		switch {
		case !f.Fix.Applicable():
		case f.Fix.Safe:
			safe++
		default:
			guesses++
		}
	}
	text := finding.Count(counts[finding.Error], "error") + ", " + finding.Count(counts[finding.Warning], "warning")
	switch {
	case safe > 0 && guesses > 0:
		return fmt.Sprintf("%s; krmpipe fix can repair %d, and %d more with --unsafe", text, safe, guesses)
	case safe > 0:
		return fmt.Sprintf("%s; krmpipe fix can repair %d", text, safe)
	case guesses > 0:
		return fmt.Sprintf("%s; krmpipe fix --unsafe can repair %d", text, guesses)
	}
	return text
}
