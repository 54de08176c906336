package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/cli"
	"github.com/krmpipe/krmpipe/internal/tree"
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
	for _, file := range tree.Scan(tree.Disk(), ".").AllFiles() {
		if file.Path != tree.Kptfile && (!strings.HasPrefix(file.Path, "examples/") || strings.Contains(file.Path, "/broken/")) {
			t.Errorf("the root pipeline sees %s", file.Path)
		}
	}
}

func TestFailureExamples(t *testing.T) {
	t.Chdir("../../examples")
	type found struct{ Rule, Severity string }
	check := func(t *testing.T, dir string) (int, []found) {
		t.Helper()
		var stdout, stderr bytes.Buffer
		status := cli.Run(functions.All(), []string{"check", "--format", "json", dir}, nil, &stdout, &stderr)
		var report struct{ Findings []found }
		if err := json.Unmarshal(stdout.Bytes(), &report); err != nil {
			t.Fatalf("exit status %d, and %v:\n%s%s", status, err, &stderr, &stdout)
		}
		return status, report.Findings
	}
	tests := []struct {
		name   string
		want   found
		status int
	}{
		{"missing-namespace", found{"namespace-missing", "error"}, 1},
		{"boolean-condition", found{"status-unreadable", "warning"}, 0},
		{"bare-patch", found{"patch-bare-string", "error"}, 1},
		{"exec-path", found{"exec-not-found", "error"}, 1},
		{"wait-for-object", found{"wait-never-ends", "error"}, 1},
		{"flux", found{"dependency-missing", "error"}, 1},
		{"argocd", found{"path-missing", "error"}, 1},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if status, got := check(t, test.name+"/broken"); status != test.status || !slices.Contains(got, test.want) {
				t.Errorf("broken/ gives exit status %d and %v, want %d and %v", status, got, test.status, test.want)
			}
			status, got := check(t, test.name+"/repaired")
			if test.name == "exec-path" {
				// check runs no exec function, and says so.
				got = slices.DeleteFunc(got, func(f found) bool { return f.Rule == "not-checked" })
			}
			if status != 0 || len(got) > 0 {
				t.Errorf("repaired/ gives exit status %d and %v", status, got)
			}
		})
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
