package stage

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/krmpipe/krmpipe/internal/tree"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *Area {
	t.Helper()
	a, err := Open(t.Context(), dir, func(string) {})
	must(t, err)
	t.Cleanup(a.Close)
	return a
}

// existing makes a file that holds "old", and returns its change to "new".
func existing(t testing.TB, name string) Change {
	t.Helper()
	must(t, os.WriteFile(name, []byte("old"), 0o644))
	info, err := os.Stat(name)
	must(t, err)
	return Change{Path: name, Info: info, Old: []byte("old"), New: []byte("new")}
}

// TestEveryKindOfStep stops a replacement, a removal and a creation after each number of them.
func TestEveryKindOfStep(t *testing.T) {
	for _, ending := range []string{"undo", "recover"} {
		for applied := range 4 {
			t.Run(fmt.Sprint(ending, applied), func(t *testing.T) {
				dir := t.TempDir()
				removal := existing(t, filepath.Join(dir, "removed"))
				removal.Remove, removal.New = true, nil
				a := open(t, dir)
				steps, err := a.plan([]Change{removal, {Path: filepath.Join(dir, "made"), New: []byte("new")}, existing(t, filepath.Join(dir, "replaced"))})
				must(t, err)
				must(t, a.writeJournal(steps))
				must(t, a.prepare(t.Context(), steps))
				must(t, a.commitJournal())
				must(t, each(steps[:applied], (*step).apply))
				want := map[string]string{"removed": "old", "replaced": "old"}
				if ending == "undo" {
					must(t, a.undo(steps))
				} else {
					a.Close()
					open(t, dir)
					want = map[string]string{"made": "new", "replaced": "new"}
				}
				got := map[string]string{}
				must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
					if data, readErr := os.ReadFile(name); readErr == nil {
						got[entry.Name()] = string(data)
					}
					return err
				}))
				if !maps.Equal(got, want) {
					t.Errorf("the files are %q, want %q", got, want)
				}
			})
		}
	}
}

// BenchmarkWrite compares a write of 2,500 files with its floor, a bare write and rename of each.
func BenchmarkWrite(b *testing.B) {
	dir := b.TempDir()
	changes := make([]Change, 2500)
	for i := range changes {
		changes[i] = existing(b, filepath.Join(dir, fmt.Sprint(i)))
		changes[i].New = changes[i].Old
	}
	b.Run("staged", func(b *testing.B) {
		for b.Loop() {
			a := open(b, dir)
			must(b, a.Write(b.Context(), changes))
			a.Close()
		}
	})
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			tree.Each(changes, func(c Change) {
				if os.WriteFile(c.Path+".new", c.New, 0o644) != nil || os.Rename(c.Path+".new", c.Path) != nil {
					b.Error("cannot replace", c.Path)
				}
			})
		}
	})
}
