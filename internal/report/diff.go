package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Drift is what --check reports for each file that a run would change.
var Drift = finding.Rule{ID: "file-outdated", Severity: finding.Error, Summary: "Under --check, a file is not what the command would write."}

// sides parses both versions of a file, which were YAML when they were read and made.
func sides(change stage.Change) (before, after *document.File, err error) {
	if before, err = document.Parse(change.Path, change.Old); err != nil {
		return nil, nil, err
	}
	after, err = document.Parse(change.Path, change.New)
	return before, after, err
}

// Diff writes a change as a unified diff, with the values of Secrets hidden.
func Diff(w io.Writer, change stage.Change) error {
	before, after, err := sides(change)
	if err != nil {
		return err
	}
	from, to := "a/"+finding.Printable(change.Path), "b/"+finding.Printable(change.Path)
	if change.Info == nil {
		from = "/dev/null"
	} else if change.Remove {
		to = "/dev/null"
	}
	old := string(before.Source())
	diff, err := udiff.ToUnifiedDiff(from, to, old, udiff.Lines(old, string(after.Source())), udiff.DefaultContextLines)
	if err != nil {
		return fmt.Errorf("compare %s: %w", change.Path, err)
	}
	oldSecrets, newSecrets := secretLines(before), secretLines(after)
	shift := 0 // how far lines have moved in the hunks so far
	for _, hunk := range diff.Hunks {
		oldLine := hunk.FromLine
		for i, line := range hunk.Lines {
			secret := line.Kind != udiff.Insert && oldSecrets[oldLine] || line.Kind != udiff.Delete && newSecrets[oldLine+shift]
			if secret {
				indent := len(line.Content) - len(strings.TrimLeft(line.Content, " "))
				hunk.Lines[i].Content = line.Content[:indent] + "(secret value hidden)\n"
			}
			switch line.Kind {
			case udiff.Insert:
				shift++
			case udiff.Delete:
				oldLine, shift = oldLine+1, shift-1
			default:
				oldLine++
			}
		}
	}
	_, err = io.WriteString(w, diff.String())
	return err
}

// Outdated returns the finding for a file that command would change, at the first line that differs.
func Outdated(change stage.Change, command string) finding.Finding {
	old, _ := document.UTF8(change.Old)
	updated, _ := document.UTF8(change.New)
	at := finding.Position{File: change.Path, Line: 1, Column: 1}
	for i := 0; i < min(len(old), len(updated)) && old[i] == updated[i]; i++ {
		if old[i] == '\n' {
			at.Line++
		}
	}
	verb := "change"
	if change.Info == nil {
		verb = "create"
	} else if change.Remove {
		verb = "remove"
	}
	return Drift.New("krmpipe %s would %s this file", command, verb).
		WithHint("run krmpipe %s and commit the result; --diff shows it", command).At(at)
}
