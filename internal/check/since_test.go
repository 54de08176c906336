package check_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/change"
	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/explain"
	"github.com/krmpipe/krmpipe/internal/explain/manual"
	"github.com/krmpipe/krmpipe/internal/history/historytest"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// TestSinceAgreesWithTwoWholeChecks removes a file from each case, and then brings it back. Each time,
// what is reported must be what a whole check finds after the change and not before it.
func TestSinceAgreesWithTwoWholeChecks(t *testing.T) {
	names, _ := filepath.Glob("testdata/*/*.txtar")
	compared := 0
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		archive.Files = slices.DeleteFunc(archive.Files, func(file txtar.File) bool {
			return strings.HasPrefix(file.Name, commandPrefix) || strings.Contains(file.Name, ".git") || strings.HasPrefix(file.Name, "../")
		})
		// The file is any one, but the same in each run.
		chosen := archive.Files[len(name)%len(archive.Files)]
		t.Run(filepath.ToSlash(name), func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := txtar.Write(archive, "."); err != nil {
				t.Fatal(err)
			}
			compared += compareWithWholeChecks(t, func() error { return os.Remove(chosen.Name) })
			compared += compareWithWholeChecks(t, func() error { return os.WriteFile(chosen.Name, chosen.Data, 0o666) })
		})
	}
	if compared < len(names)/2 {
		t.Errorf("only %d new findings were compared", compared)
	}
}

// compareWithWholeChecks commits the working directory, changes it, and returns the number of new findings.
func compareWithWholeChecks(t *testing.T, edit func() error) int {
	t.Helper()
	if _, err := historytest.Commit("."); err != nil {
		t.Fatal(err)
	}
	before := findingsOf(t, here(t))
	if err := edit(); err != nil {
		t.Fatal(err)
	}
	r := here(t)
	after := findingsOf(t, r)
	result := sinceHead(t, r)
	if result == nil {
		return 0
	}
	// A guess may rest on any file of the repository, so a warning need be found only in the units that are checked.
	fresh := slices.DeleteFunc(change.Subtract(after, before), func(f finding.Finding) bool {
		return f.Severity != finding.Error && !slices.ContainsFunc(result.Units, func(u *units.Unit) bool { return slices.Contains(u.Files, f.File) })
	})
	want, got, all := faultsIn(fresh), faultsIn(result.Findings), faultsIn(after)
	for _, fault := range slices.Sorted(maps.Keys(want)) {
		if !got[fault] {
			t.Errorf("this is new and not reported: %s", fault)
		}
	}
	// A fault that one build had before may be new to another.
	for _, fault := range slices.Sorted(maps.Keys(got)) {
		if !all[fault] {
			t.Errorf("this is reported and not there: %s", fault)
		}
	}
	return len(want)
}

// sinceHead returns nil if the configuration is not valid.
func sinceHead(t *testing.T, r *repository.Repository) *check.Result {
	t.Helper()
	past, err := r.Since("HEAD")
	if err != nil {
		t.Fatal(err)
	}
	dir, _ := os.Getwd()
	c, faults := config.Read(config.Find(dir), false, r.Named, explain.All(functions.All()).IDs())
	result, err := check.Since(t.Context(), past, r, check.Options{Functions: functions.All(), Config: c})
	if closeErr := past.Close(); err != nil || closeErr != nil {
		t.Fatal(err, closeErr)
	} else if finding.Failed(faults) {
		return nil
	}
	return result
}

func here(t *testing.T) *repository.Repository {
	t.Helper()
	r, err := repository.Open([]string{"."})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func faultsIn(findings []finding.Finding) map[string]bool {
	faults := map[string]bool{}
	for _, f := range findings {
		if f.Gap.What == "" && f.Rule != change.Deleted.ID && f.Rule != change.Refused.ID {
			faults[fmt.Sprint(f.Position, " ", f.Rule)] = true
		}
	}
	return faults
}

// TestSinceRefusesWhatTheServerDoes has its answers from a real server. See the archive's own comment.
func TestSinceRefusesWhatTheServerDoes(t *testing.T) {
	archive, err := txtar.ParseFile("../change/testdata/updates.txtar")
	crd, crdErr := os.ReadFile("../change/testdata/pool-crd.yaml")
	if err != nil || crdErr != nil {
		t.Fatal(err, crdErr)
	}
	var before, after txtar.Archive
	add := func(name, old, now string) {
		before.Files, after.Files = append(before.Files, txtar.File{Name: name, Data: []byte(old)}), append(after.Files, txtar.File{Name: name, Data: []byte(now)})
	}
	add("crd.yaml", string(crd), string(crd))
	for i, c := range archive.Files {
		old, now := manual.Sides(string(c.Data))
		add(fmt.Sprint(i, "/a.yaml"), old, now)
		add(fmt.Sprint(i, "/kustomization.yaml"), "resources: [a.yaml]", "resources: [a.yaml]")
	}
	t.Chdir(t.TempDir())
	err = txtar.Write(&before, ".")
	_, commitErr := historytest.Commit(".")
	for _, file := range after.Files {
		err = errors.Join(err, os.WriteFile(file.Name, file.Data, 0o666))
	}
	if err != nil || commitErr != nil {
		t.Fatal(err, commitErr)
	}
	found := map[string][]finding.Finding{}
	for _, f := range sinceHead(t, here(t)).Findings {
		if f.Severity == finding.Error {
			found[f.File] = append(found[f.File], f)
		}
	}
	for i, c := range archive.Files {
		got := found[fmt.Sprint(i, "/a.yaml")]
		isRefused := len(got) == 1 && (got[0].Rule == change.Refused.ID || got[0].Rule == "crd-rule-failed")
		if want := strings.HasPrefix(c.Name, "refused"); want && !isRefused || !want && got != nil {
			t.Errorf("%s: got %v", c.Name, got)
		}
	}
}
