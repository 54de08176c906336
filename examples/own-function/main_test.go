package main

import (
	"os"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/command"
)

func TestOwnFunctionRunsBetweenOurs(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	if err := os.Rename("Kptfile.example", "Kptfile"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KRM_FN_RUNTIME", "none")
	var output strings.Builder
	if status := command.Run(own, []string{"render"}, nil, &output, &output); status != 0 {
		t.Fatalf("exit status %d:\n%s", status, &output)
	}
	const want = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: worker # runs the queue\n  namespace: blue\n" +
		"  labels:\n    example.com/tenant: blue\n"
	if got, err := os.ReadFile("account.yaml"); err != nil || string(got) != want {
		t.Errorf("got %v and:\n%swant:\n%s", err, got, want)
	}
}
