package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/krmpipe/krmpipe/internal/secrets"
	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Drift is what --check reports for each file that a run would change.
var Drift = finding.Rule{ID: "file-outdated", Severity: finding.Error, Summary: "Under --check, a file is not what the command would write."}

// Diff writes changes as a unified diff. It hides the lines that are secret in either version,
// by what they are and by what the files around them use them for.
func Diff(w io.Writer, changes []stage.Change, around []*document.File) error {
	var sides []*document.File
	for _, change := range changes {
		for _, data := range [][]byte{change.Old, change.New} {
			side, err := document.Parse(change.Path, data)
			if err != nil {
				return err
			}
			sides = append(sides, side)
		}
	}
	index := secrets.Find(slices.Concat(sides, around))
	for i, change := range changes {
		text, err := diffOf(change, sides[2*i], sides[2*i+1], index)
		if err != nil {
			return fmt.Errorf("compare %s: %w", change.Path, err)
		}
		if _, err := io.WriteString(w, text); err != nil {
			return err
		}
	}
	return nil
}

func diffOf(change stage.Change, before, after *document.File, index *secrets.Index) (string, error) {
	from, to := "a/"+finding.Printable(change.Path), "b/"+finding.Printable(change.Path)
	if change.Info == nil {
		from = "/dev/null"
	} else if change.Remove {
		to = "/dev/null"
	}
	old, updated := diffText(change.Old, before), diffText(change.New, after)
	diff, err := udiff.ToUnifiedDiff(from, to, old, udiff.Lines(old, updated), udiff.DefaultContextLines)
	if err != nil {
		return "", err
	}
	oldSecrets, newSecrets := secretLines(before, index), secretLines(after, index)
	shift := 0 // how far lines have moved in the hunks so far
	for _, hunk := range diff.Hunks {
		oldLine := hunk.FromLine
		for i, line := range hunk.Lines {
			hunk.Lines[i].Content = harmless(line.Content, line.Kind == udiff.Equal)
			if line.Kind != udiff.Insert && oldSecrets[oldLine] || line.Kind != udiff.Delete && newSecrets[oldLine+shift] {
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
	return diff.String(), nil
}

// diffText keeps the byte order mark of UTF-8, without which a diff would not apply.
func diffText(data []byte, parsed *document.File) string {
	if utf8.Valid(data) {
		return string(data)
	}
	return string(parsed.Source())
}

// secretLines marks the lines of a diff, from 1, that may show a secret. Those end only at \n,
// while the document's lines also end at the other breaks that YAML knows.
func secretLines(file *document.File, index *secrets.Index) map[int]bool {
	secret, hides := map[int]bool{}, index.Lines(file)
	number, start := 0, 0
	for text := range bytes.Lines(file.Source()) {
		number++
		for line := file.LineAt(start); line <= file.LineAt(start+len(text)-1); line++ {
			secret[number] = secret[number] || hides(line)
		}
		start += len(text)
	}
	return secret
}

// harmless escapes a line of a diff if a terminal or a CI runner would act on it. Any other line stays as it is.
func harmless(line string, isContext bool) string {
	text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	ending := line[len(text):]
	acts := func(r rune) bool {
		return r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
	}
	text = finding.EscapeRunnerCommands(text, `\[`)
	if strings.ContainsFunc(text, acts) {
		text = finding.Printable(text)
	}
	// A runner skips the blanks before a command, and a line of context starts with one.
	if isContext && strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, "::", `\::`, 1)
	}
	return text + ending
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
