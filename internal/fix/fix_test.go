package fix_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/fix"
	"github.com/krmpipe/krmpipe/internal/repository"
)

var update = flag.Bool("update", false, "rewrite fixed/ and findings in testdata")

// TestCases runs each archive of testdata, which holds:
//
//	tree/...                the input
//	built/DIR/objects.yaml  what the real kustomize prints for DIR; -update never writes this
//	fixed/...               each file that changes
//	findings                what is reported
func TestCases(t *testing.T) {
	build := realKustomize(t)
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("find the cases: %d found, %v", len(names), err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			name, _ := filepath.Abs(name)
			archive := enter(t, name)
			builds := under(archive, "built/")
			if len(builds) == 0 {
				t.Fatal("the case names no build")
			}
			judge := func(when string) {
				for _, want := range builds {
					got, err := build(path.Dir(want.Name))
					if when == "before" && err != nil && strings.Contains(err.Error(), "cannot unmarshal string") {
						continue // bare strings have no build to keep
					}
					if err != nil || got != string(want.Data) {
						t.Errorf("%s %s the fix: %v\n%s\nwant:\n%s", want.Name, when, err, got, want.Data)
					}
				}
			}
			judge("before")
			result := apply(t)
			judge("after")

			got := &txtar.Archive{Comment: archive.Comment, Files: slices.DeleteFunc(slices.Clone(archive.Files), func(f txtar.File) bool {
				return f.Name == "findings" || strings.HasPrefix(f.Name, "fixed/")
			})}
			for _, change := range result.Changes {
				got.Files = append(got.Files, txtar.File{Name: "fixed/" + change.Path, Data: change.New})
			}
			got.Files = append(got.Files, txtar.File{Name: "findings", Data: report(result)})
			if text := txtar.Format(got); *update {
				write(t, name, text)
			} else if !bytes.Equal(text, txtar.Format(archive)) {
				t.Errorf("the case came out as:\n%s", text)
			}

			again := apply(t)
			if len(again.Changes) > 0 || len(again.Findings) != len(result.Findings) {
				t.Errorf("a second run changed %d files and reported:\n%s", len(again.Changes), report(again))
			}
		})
	}
}

func TestUncommentedScaffoldBuilds(t *testing.T) {
	build := realKustomize(t)
	for _, key := range []string{"patches", "patchesStrategicMerge"} {
		t.Run(key, func(t *testing.T) {
			t.Chdir(t.TempDir())
			const object = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\n"
			write(t, "web.yaml", []byte(object))
			write(t, "webhook.yaml", []byte(object+"data:\n  webhook: enabled\n"))
			write(t, "ca.yaml", []byte(object+"data:\n  ca: injected\n"))
			write(t, "kustomization.yaml", []byte("resources:\n- web.yaml\n\n"+key+":\n"+
				"# [WEBHOOK] Uncomment to enable.\n#- webhook.yaml\n#+kubebuilder:scaffold:webhookpatch\n\n"+
				"# - ca.yaml\n#+kubebuilder:scaffold:cainjectionpatch\n"))
			result := apply(t)
			if len(result.Changes) != 1 {
				t.Fatalf("%d files changed, want 1:\n%s", len(result.Changes), report(result))
			}
			enabled := strings.NewReplacer("\n#- ", "\n- ", "\n# - ", "\n- ").Replace(string(result.Changes[0].New))
			write(t, "kustomization.yaml", []byte(enabled))
			got, err := build(".")
			if err != nil || !strings.Contains(got, "data:\n  ca: injected\n  webhook: enabled\n") {
				t.Errorf("%s\nbuilds to %v\n%s", enabled, err, got)
			}
		})
	}
}

// TestExample checks that examples/bare-patch/repaired is what a fix makes of broken.
func TestExample(t *testing.T) {
	build := realKustomize(t)
	example, _ := filepath.Abs("../../examples/bare-patch")
	want, err := os.ReadFile(filepath.Join(example, "repaired/kustomization.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	broken, err := os.ReadFile(filepath.Join(example, "broken/kustomization.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", os.DirFS(filepath.Join(example, "repaired"))); err != nil {
		t.Fatal(err)
	}
	write(t, "kustomization.yaml", broken)
	if _, err := build("."); err == nil || !strings.Contains(err.Error(), "cannot unmarshal string") {
		t.Errorf("the broken example should fail on its bare string: %v", err)
	}
	if result := apply(t); len(result.Changes) != 1 || !bytes.Equal(result.Changes[0].New, want) {
		t.Errorf("the fix does not give the repaired example:\n%s", report(result))
	}
	if _, err := build("."); err != nil {
		t.Error(err)
	}
}

// realKustomize returns a function that builds a folder with the kustomize of go.mod.
// Call it before leaving the module's folder.
func realKustomize(t *testing.T) func(dir string) (string, error) {
	t.Helper()
	program, err := exec.CommandContext(t.Context(), "go", "tool", "-n", "kustomize").Output()
	if err != nil {
		t.Fatalf("build kustomize: %v", err)
	}
	return func(dir string) (string, error) {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), strings.TrimSpace(string(program)), "build", dir)
		cmd.Stderr = &stderr
		output, err := cmd.Output()
		if err != nil {
			return "", fmt.Errorf("%w: %s", err, &stderr)
		}
		return string(output), nil
	}
}

// enter makes a copy of an archive's tree/ the working directory.
func enter(t *testing.T, name string) *txtar.Archive {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := txtar.Write(&txtar.Archive{Files: under(archive, "tree/")}, "."); err != nil {
		t.Fatal(err)
	}
	return archive
}

func under(archive *txtar.Archive, prefix string) (files []txtar.File) {
	for _, f := range archive.Files {
		if name, ok := strings.CutPrefix(f.Name, prefix); ok {
			files = append(files, txtar.File{Name: name, Data: f.Data})
		}
	}
	return files
}

// apply fixes the working directory.
func apply(t *testing.T) *fix.Result {
	t.Helper()
	r, err := repository.Open([]string{"."})
	if err != nil {
		t.Fatal(err)
	}
	settings, _ := config.Read("", false, r.Named, nil)
	result, err := fix.Run(t.Context(), r, fix.Options{Options: check.Options{Functions: functions.All(), Config: settings}})
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range result.Changes {
		write(t, change.Path, change.New)
	}
	return result
}

func report(result *fix.Result) (text []byte) {
	for _, f := range result.Findings {
		text = fmt.Appendf(text, "%s:%d:%d: %s: %s [%s]\n", f.File, f.Line, f.Column, f.Severity, f.Message, f.Rule)
	}
	return text
}

func write(t *testing.T, name string, data []byte) {
	t.Helper()
	if err := os.WriteFile(name, data, 0o666); err != nil {
		t.Fatal(err)
	}
}
