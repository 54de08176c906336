package check_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/explain"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

var update = flag.Bool("update", false, "rewrite the expected findings of the cases")

// commandPrefix starts the name of each section of a case that is no file.
const commandPrefix = "check "

// TestCases runs each archive below testdata. Its comment gives the reason for the case. A section
// called "check PATH..." holds what a check of those paths finds; all others are files. Each fix is
// then made by itself, and must remove its finding.
func TestCases(t *testing.T) {
	names, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no cases in testdata: %v", err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(name), "testdata/"), ".txtar"), func(t *testing.T) {
			name, _ := filepath.Abs(name)
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			want := string(txtar.Format(archive))
			isCommand := func(file txtar.File) bool { return strings.HasPrefix(file.Name, commandPrefix) }
			if !slices.ContainsFunc(archive.Files, isCommand) {
				t.Fatal("the case checks nothing")
			}
			t.Chdir(t.TempDir())
			if err := txtar.Write(&txtar.Archive{Files: slices.DeleteFunc(slices.Clone(archive.Files), isCommand)}, "."); err != nil {
				t.Fatal(err)
			}
			for i, file := range archive.Files {
				if isCommand(file) {
					archive.Files[i].Data = runCase(t, strings.Fields(file.Name)[1:])
				}
			}
			if got := txtar.Format(archive); *update {
				if err := os.WriteFile(name, got, 0o666); err != nil {
					t.Fatal(err)
				}
			} else if string(got) != want {
				t.Errorf("if this is right, run the test with -update\n%s", udiff.Unified("want", "got", want, string(got)))
			}
		})
	}
}

func runCase(t *testing.T, paths []string) []byte {
	t.Helper()
	r, err := repository.Open(paths)
	if err != nil {
		t.Fatal(err)
	}
	var out []byte
	findings := findingsOf(t, r)
	for _, f := range findings {
		// Few cases have the CRDs of their Flux objects, so only those about schemas tell of that.
		if f.Gap.What == "custom kind" && !strings.Contains(t.Name(), "/schema/") {
			continue
		}
		out = append(out, f.Text()...)
		if len(f.Builds) > 0 && f.Gap.What == "" {
			out = fmt.Appendf(out, "  in: %s\n", strings.Join(f.Builds, ", "))
		}
		// The rewrites of kustomizations are proved by builds, and tested where that is done.
		if f.Fix.Applicable() && f.Fix.Edits[0].Operation != finding.Migrate {
			checkFix(t, r, f)
		}
	}
	return out
}

func findingsOf(t *testing.T, r *repository.Repository) []finding.Finding {
	t.Helper()
	dir, _ := os.Getwd()
	c, faults := config.Read(config.Find(dir), false, r.Named, explain.All(functions.All()).IDs())
	if finding.Failed(faults) {
		return faults
	}
	result, err := check.Run(t.Context(), r, check.Options{Functions: functions.All(), Config: c})
	if err != nil {
		t.Fatal(err)
	}
	return result.Findings
}

func checkFix(t *testing.T, r *repository.Repository, f finding.Finding) {
	t.Helper()
	name := f.Fix.Edits[0].File
	file, err := document.Parse(name, r.ReadFor(filepath.Dir(name), name).Data)
	if err == nil {
		err = file.Apply(f.Fix.Edits...)
	}
	if err != nil {
		t.Fatalf("the fix of %v: %v", f, err)
	}
	data, _, err := file.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	stays := func(after finding.Finding) bool {
		return after.Rule == f.Rule && after.Message == f.Message && after.File == f.File
	}
	if slices.ContainsFunc(findingsOf(t, r.With(map[string][]byte{name: data})), stays) {
		t.Errorf("the fix of %v does not remove it:\n%s", f, data)
	}
}
