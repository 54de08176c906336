package fix_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/fix"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// speller reports each value of data that is an instruction, with a fix that does as that says.
func speller(runs *atomic.Int64) *function.Function {
	misspelt := finding.Rule{ID: "misspelt", Severity: finding.Error}
	harm := finding.Rule{ID: "harm", Severity: finding.Warning}
	return &function.Function{Name: "speller", Validator: true, Run: func(pass *function.Pass) {
		runs.Add(1)
		for _, r := range pass.Resources {
			for _, n := range document.Fields(document.Get(r.Root, "data")) {
				f := misspelt.New("%s", n.Value)
				switch verb, value, _ := strings.Cut(n.Value, " "); verb {
				case "set":
					pass.Report(r, n, f.WithFix(r.SetEdit(n, value)))
				case "guess":
					pass.Report(r, n, f.WithGuess(r.SetEdit(n, value)))
				case "impossible":
					pass.Report(r, n, f.WithFix(r.ReplaceEdit(n, "absent", "x")))
				case "harmful":
					pass.Report(r, n, harm.New("harm"))
				}
			}
		}
	}}
}

// repairData fixes a ConfigMap for each entry of data, and returns their data afterwards.
func repairData(t *testing.T, data map[string]string, unsafe bool) (after map[string]string, result *fix.Result, runs int64) {
	t.Helper()
	t.Chdir(t.TempDir())
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: "
	for name, text := range data {
		write(t, name, []byte(head+text))
	}
	r, err := repository.Open([]string{"."})
	if err != nil {
		t.Fatal(err)
	}
	var count atomic.Int64
	settings, _ := config.Read("", false, r.Named, nil)
	result, err = fix.Run(t.Context(), r, fix.Options{Options: check.Options{Functions: []*function.Function{speller(&count)}, Config: settings}, Unsafe: unsafe})
	if err != nil {
		t.Fatal(err)
	}
	after = maps.Clone(data)
	for _, change := range result.Changes {
		after[change.Path] = strings.TrimPrefix(string(change.New), head)
	}
	return after, result, count.Load()
}

func TestOnlyRepairsThatRemoveTheirFindingAndAddNoneAreKept(t *testing.T) {
	data := map[string]string{
		"a.yaml": "{a: set ok, b: set harmful, c: set fine, d: impossible, e: set set again, f: guess ok}",
		"b.yaml": "{a: set ok}",
	}
	after, result, _ := repairData(t, data, false)
	want := map[string]string{"a.yaml": "{a: ok, b: set harmful, c: fine, d: impossible, e: set set again, f: guess ok}", "b.yaml": "{a: ok}"}
	if !maps.Equal(after, want) || len(result.Repaired) != 3 || result.Guesses != 1 {
		t.Errorf("got %v, with %d repaired and %d guesses", after, len(result.Repaired), result.Guesses)
	}
	reasons := []string{"would bring harm in a.yaml", "cannot be written", "would leave a finding"}
	if !slices.EqualFunc(result.Findings, reasons, func(f finding.Finding, reason string) bool {
		return strings.Contains(f.Message, reason) && f.Fix == nil
	}) {
		t.Errorf("the findings are\n%s", report(result))
	}
	if _, again, _ := repairData(t, after, false); len(again.Changes) > 0 {
		t.Errorf("a second run changes %d files", len(again.Changes))
	}
	if guessed, _, _ := repairData(t, after, true); !strings.HasSuffix(guessed["a.yaml"], "f: ok}") {
		t.Errorf("with guesses, got %v", guessed)
	}
}

func TestBadRepairsInManyFilesCostFewChecks(t *testing.T) {
	const files = 40
	data := map[string]string{}
	for i := range files {
		data[fmt.Sprint(i, ".yaml")] = "{a: set harmful, b: set ok}"
	}
	_, result, runs := repairData(t, data, false)
	if checks := runs / files; len(result.Repaired) != files || len(result.Findings) != files || checks > 10 {
		t.Errorf("%d repaired and %d left, in %d checks", len(result.Repaired), len(result.Findings), checks)
	}
}
