package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/pkg/cli"
	"github.com/krmpipe/krmpipe/pkg/tree"
)

func TestRepositoryIsRendered(t *testing.T) {
	t.Chdir("../..")
	var stdout, stderr bytes.Buffer
	status := cli.Run(functions.All(), []string{"render", "--check"}, nil, &stdout, &stderr)
	if status != 0 || stdout.String() != "0 errors, 0 warnings\n" {
		t.Errorf("exit status %d:\n%s%s", status, &stderr, &stdout)
	}
}

func TestRootPipelineSeesOnlyExamples(t *testing.T) {
	t.Chdir("../..")
	for _, file := range tree.Scan(".").AllFiles() {
		if file.Path != tree.Kptfile && (!strings.HasPrefix(file.Path, "examples/") || strings.Contains(file.Path, "/broken/")) {
			t.Errorf("the root pipeline sees %s", file.Path)
		}
	}
}

func TestDemo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the demo is a shell script")
	}
	// TestMain has put this binary on PATH under that name.
	program, err := exec.LookPath("krmpipe")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	demo := func() ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), filepath.Join(dir, "demo.sh"))
		cmd.Env = append(os.Environ(), "KRMPIPE="+program)
		return cmd.CombinedOutput()
	}
	if output, err := demo(); err != nil || !bytes.Contains(output, []byte("\n+  replicas: 5 ")) {
		t.Errorf("the demo should pass and show a diff: %v\n%s", err, output)
	}
	compareTrees(t, dir, filepath.FromSlash("../../examples"))

	if err := os.Remove(filepath.Join(dir, "missing-namespace/broken/iam.yaml")); err != nil {
		t.Fatal(err)
	}
	if output, err := demo(); err == nil {
		t.Errorf("the demo passed with nothing to catch:\n%s", output)
	}
}
