package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/cli"
)

const formsKptfile = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: forms
pipeline:
  mutators:
    - image: localhost/krmpipe/apply-setters:latest
      configMap:
        tag: v2
`

// TestForms checks that, however a file was saved, setting tag=v2 turns in/ into want/ to the
// byte, and that a second render leaves it so. A changed UTF-16 file becomes UTF-8.
func TestForms(t *testing.T) {
	cases, err := filepath.Glob("testdata/forms/*/in")
	if err != nil || len(cases) == 0 {
		t.Fatalf("find the cases: %d found, %v", len(cases), err)
	}
	for _, in := range cases {
		dir := filepath.Dir(in)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			work, want := formsPackage(t, in), formsPackage(t, filepath.Join(dir, "want"))
			for range 2 {
				var output bytes.Buffer
				if status := cli.Run(functions.All(), []string{"render", work}, nil, &output, &output); status != 0 {
					t.Fatalf("exit status %d:\n%s", status, &output)
				}
				compareTrees(t, work, want)
			}
		})
	}
}

// formsPackage returns a temporary copy of dir, with the Kptfile added.
func formsPackage(t *testing.T, dir string) string {
	t.Helper()
	work := t.TempDir()
	if err := os.CopyFS(work, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(work, "Kptfile"), []byte(formsKptfile), 0o666); err != nil {
		t.Fatal(err)
	}
	return work
}

func compareTrees(t *testing.T, gotDir, wantDir string) {
	t.Helper()
	got, want := snapshot{}, snapshot{}
	if err := errors.Join(got.read(gotDir), want.read(wantDir)); err != nil {
		t.Fatal(err)
	}
	for name, data := range want {
		name = strings.Replace(name, wantDir, gotDir, 1)
		if got[name] != data {
			t.Errorf("%s:\n got %q\nwant %q", name, got[name], data)
		}
		delete(got, name)
	}
	for name := range got {
		t.Errorf("%s should not exist", name)
	}
}
