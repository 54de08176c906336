package functiontest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// textWithFixes is [Text] with a line for each edit, so that a case shows its repairs.
func textWithFixes(findings []finding.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		text.WriteString(f.Text())
		if !f.Fix.Applicable() {
			continue
		}
		label := "guess"
		if f.Fix.Safe {
			label = "fix"
		}
		for _, edit := range f.Fix.Edits {
			words := slices.Concat([]string{string(edit.Operation), edit.String()}, edit.Keys)
			if edit.Operation != finding.Delete {
				words = append(words, strconv.Quote(edit.Value))
			}
			fmt.Fprintf(&text, "  %s: %s\n", label, strings.Join(words, " "))
		}
	}
	return text.String()
}

func checkFixes(t *testing.T, f *function.Function, inputs map[string]string, before []finding.Finding) {
	t.Helper()
	for _, fixed := range before {
		if !fixed.Fix.Applicable() {
			continue
		}
		_, outcome := Apply(t, f, withEdits(t, inputs, fixed.Fix.Edits))
		same := func(other finding.Finding) bool { return other.Rule == fixed.Rule && other.Message == fixed.Message }
		if count(outcome.Findings, same) >= count(before, same) {
			t.Errorf("this stays after its fix:\n%s", fixed.Text())
		}
		// A bad configuration stops the function before it can find anything else.
		if fixed.Rule == function.ConfigInvalid.ID {
			continue
		}
		// A repair may change the words of another finding, so rules are compared.
		for _, found := range outcome.Findings {
			sameRule := func(other finding.Finding) bool { return other.Rule == found.Rule }
			if found.Severity != finding.Info && count(outcome.Findings, sameRule) > count(before, sameRule) {
				t.Errorf("the fix of\n%sadds\n%s", fixed.Text(), found.Text())
			}
		}
	}
}

func count(findings []finding.Finding, matches func(finding.Finding) bool) int {
	n := 0
	for _, f := range findings {
		if matches(f) {
			n++
		}
	}
	return n
}

func withEdits(t *testing.T, files map[string]string, edits []finding.Edit) map[string]string {
	t.Helper()
	byFile := map[string][]finding.Edit{}
	for _, edit := range edits {
		byFile[edit.File] = append(byFile[edit.File], edit)
	}
	edited := maps.Clone(files)
	for name, edits := range byFile {
		file, err := document.Parse(name, []byte(files[name]))
		if err != nil {
			t.Fatal(err)
		}
		if err := file.Apply(edits...); err != nil {
			t.Fatal(err)
		}
		data, _, err := file.Bytes()
		if err != nil {
			t.Fatal(err)
		}
		edited[name] = string(data)
	}
	return edited
}
