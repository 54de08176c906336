package checkwaitfor

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/theory/jsonpath"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// pulumiRejects is a plain reading of Pulumi's rules, which shares no code with the function.
func pulumiRejects(annotation string) bool {
	var list []string
	if annotation == "" {
		return false
	} else if json.Unmarshal([]byte(annotation), &list) != nil {
		list = []string{annotation}
	}
	return len(list) == 0 || slices.ContainsFunc(list, pulumiRejectsExpression)
}

var firstBraces = regexp.MustCompile(`^[^{]*\{\s*([^}\n]*?)\s*\}`)

func pulumiRejectsExpression(expression string) bool {
	text, isPath := strings.CutPrefix(expression, "jsonpath=")
	if !isPath {
		return !strings.HasPrefix(expression, "condition=")
	}
	masked := strings.ReplaceAll(text, "==", "__")
	if at := strings.Index(masked, "="); at >= 0 {
		if strings.Count(masked, "=") > 1 || at == len(text)-1 {
			return true
		}
		text = text[:at]
	}
	match := firstBraces.FindStringSubmatch(text)
	if match == nil || strings.HasPrefix(text, "'") && strings.HasSuffix(text, "'") {
		return true
	}
	_, err := jsonpath.Parse("$" + strings.TrimPrefix(match[1], "$"))
	return err != nil
}

func FuzzWaitFor(f *testing.F) {
	for _, row := range waitRows() {
		f.Add(row.value)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || len(text) > 500 {
			t.Skip()
		}
		annotate(t, "Deployment", "4.18.4", waitFor, text) // the older dialect must not panic either
		for _, kind := range []string{"Deployment", "Unknown"} {
			findings := annotate(t, kind, "", waitFor, text)
			got := slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Rule == rules.Rejected.ID })
			if want := pulumiRejects(text); got != want {
				t.Errorf("%q on a %s: rejected is %v, want %v", text, kind, got, want)
			}
			for _, found := range findings {
				if right := found.Proposed; right != "" && (pulumiRejects(right) || finding.Failed(annotate(t, kind, "", waitFor, right))) {
					t.Errorf("%q on a %s: the proposal %q is itself an error", text, kind, right)
				}
			}
		}
	})
}
