package repository

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/krmpipe/krmpipe/internal/history/historytest"
	"github.com/krmpipe/krmpipe/internal/tree"
)

// lay makes files. A text that starts with -> makes a link.
func lay(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		err := os.MkdirAll(filepath.Dir(name), 0o777)
		if target, isLink := strings.CutPrefix(text, "->"); isLink && os.Symlink(target, name) != nil {
			t.Skip("this system makes no symlinks")
		} else if !isLink {
			err = errors.Join(err, os.WriteFile(name, []byte(text), 0o666))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// view returns all that can be seen at and below the working directory, also through links.
func view(files tree.FS) map[string]string {
	seen := map[string]string{}
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		data, _ := fs.ReadFile(files, name)
		target, _ := files.ReadLink(name)
		inside, _ := fs.Glob(files, name+"/*.yaml")
		_, err := files.Stat(name)
		seen[name] = strings.Join(append(inside, entry.Type().String(), string(data), target, map[bool]string{true: "there"}[err == nil]), " ")
		return nil
	})
	return seen
}

func since(t *testing.T, paths ...string) *Past {
	t.Helper()
	r, err := Open(paths)
	if err != nil {
		t.Fatal(err)
	}
	past, err := r.Since("HEAD")
	if err != nil {
		t.Fatal(err)
	}
	return past
}

func commit(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	lay(t, files)
	if _, err := historytest.Commit("."); err != nil {
		t.Fatal(err)
	}
}

func TestThePastIsWhatWasCommitted(t *testing.T) {
	commit(t, map[string]string{
		"same.yaml": "1", "edited.yaml": "1", "removed/deep/a.yaml": "1", "was-file": "1", "was-folder/a.yaml": "1", "was-linked-over/a.yaml": "1",
		"one/a.yaml": "1", "two/b.yaml": "2", "current": "->one", "to-edited.yaml": "->edited.yaml", "loop": "->loop",
	})
	want := view(tree.Disk())
	for _, name := range []string{"removed", "was-file", "was-folder", "was-linked-over", "current", "loop"} {
		if err := os.RemoveAll(name); err != nil {
			t.Fatal(err)
		}
	}
	lay(t, map[string]string{
		"edited.yaml": "2", "added/deep/a.yaml": "2", "was-file/a.yaml": "2", "was-folder": "2", "was-linked-over": "->two", "current": "->two",
	})
	past := since(t, ".")
	if got := view(past.FS); !maps.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	changed := strings.Fields(`added/deep/a.yaml current edited.yaml loop removed/deep/a.yaml was-file was-file/a.yaml
		was-folder was-folder/a.yaml was-linked-over was-linked-over/a.yaml`)
	if !slices.Equal(past.Changed, changed) {
		t.Errorf("changed: %q", past.Changed)
	}
	if past.Read("same.yaml") != past.under.Read("same.yaml") || string(past.Read("to-edited.yaml").Data) != "1" {
		t.Error("a file that is the same must be parsed once, and a link must lead to the earlier file")
	}
	if err := past.Close(); err != nil {
		t.Error(err)
	}
}

func TestWhatGitIgnoresIsNewOnlyIfItIsNamed(t *testing.T) {
	commit(t, map[string]string{".gitignore": "out/\n"})
	lay(t, map[string]string{"out/a.yaml": "1"})
	if whole, named := since(t, ".").Changed, since(t, "out").Changed; whole != nil || !slices.Equal(named, []string{"out/a.yaml"}) {
		t.Errorf("got %q and %q", whole, named)
	}
}

func TestAnEarlierLinkLeadsNoFurtherOutThanAPresentOne(t *testing.T) {
	commit(t, map[string]string{"a.yaml": "->../private.yaml", "../private.yaml": "private"})
	if err := os.Remove("a.yaml"); err != nil {
		t.Fatal(err)
	}
	if file := since(t, ".").Read("a.yaml"); file.Data != nil || file.Findings[0].Rule != Outside.ID {
		t.Errorf("got %+v", file)
	}
}

func TestAFileThatTheCloneLacksIsAnError(t *testing.T) {
	commit(t, map[string]string{"a.yaml": "1"})
	id := plumbing.ComputeHash(plumbing.BlobObject, []byte("1")).String()
	if err := os.Remove(filepath.Join(".git", "objects", id[:2], id[2:])); err != nil {
		t.Fatal(err)
	}
	lay(t, map[string]string{"a.yaml": "22"})
	past := since(t, ".")
	past.Read("a.yaml")
	if err := past.Close(); err == nil || !strings.Contains(err.Error(), "lacks the earlier version of a.yaml") {
		t.Errorf("got %v", err)
	}
}
