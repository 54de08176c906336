package repository_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/krmpipe/krmpipe/internal/repository"
)

const files = `
-- outside.yaml --
a: outside
-- repo/.git/config --
[remote "origin"]
	url = git@git.example.com:team/fleet.git
-- repo/.gitignore --
*.env
/build/
-- repo/.gitmodules --
[submodule "absent"]
	path = vendor/absent
[submodule "present"]
	path = vendor/present
-- repo/vendor/present/a.yaml --
-- repo/apps/.gitignore --
!kept.env
-- repo/apps/a.yaml --
a: inside
`

func open(t *testing.T) *repository.Repository {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := txtar.Write(txtar.Parse([]byte(files)), "."); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("../../outside.yaml", "repo/apps/link.yaml"); err != nil {
		t.Skipf("no symlinks here: %v", err)
	}
	r, err := repository.Open([]string{"repo/apps"})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestWhatIsKnownOfAPath(t *testing.T) {
	r := open(t)
	type known struct{ readable, ignored, absent bool }
	for name, want := range map[string]known{
		"repo/apps/a.yaml":           {readable: true},
		"repo/apps/link.yaml":        {},
		"outside.yaml":               {},
		"repo/.git/config":           {},
		"repo/apps/local.env":        {readable: true, ignored: true},
		"repo/apps/kept.env":         {readable: true},
		"repo/build/kept.env":        {readable: true, ignored: true},
		"repo/vendor/absent/base":    {readable: true, absent: true},
		"repo/vendor/present/a.yaml": {readable: true},
	} {
		if got := (known{r.Readable("", name), r.Ignored(name, false), r.InAbsentSubmodule(name)}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestLinkOutIsNotRead(t *testing.T) {
	file := open(t).Read("repo/apps/link.yaml")
	if file.Data != nil || len(file.Findings) != 1 || file.Findings[0].Rule != repository.Outside.ID {
		t.Errorf("got %q and %v", file.Data, file.Findings)
	}
}

func TestEditsLeaveTheOriginalAlone(t *testing.T) {
	const name = "repo/apps/a.yaml"
	r := open(t)
	before := r.Read(name)
	if got := r.With(map[string][]byte{name: []byte("a: edited\n")}).Read(name).Data; string(got) != "a: edited\n" {
		t.Errorf("the edited repository has %q", got)
	}
	if after := r.Read(name); after != before || string(after.Data) != "a: inside\n" {
		t.Errorf("the original has %q, or was read again", after.Data)
	}
}

func TestListHasEachOfManyFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	archive, want := &txtar.Archive{}, []string{}
	for i := range 100 {
		want = append(want, fmt.Sprintf("app-%03d/base/a.yaml", i))
		archive.Files = append(archive.Files, txtar.File{Name: want[i]})
	}
	if err := txtar.Write(archive, "."); err != nil {
		t.Fatal(err)
	}
	r, err := repository.Open([]string{"."})
	if err != nil {
		t.Fatal(err)
	}
	if got := r.List().Files; !slices.Equal(got, want) {
		t.Errorf("List gives %q", got)
	}
}
