//go:build e2e

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/tools/image"
)

// kptRepository copies the files that git tracks, so that kpt meets all that it would in a clone.
func kptRepository(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	run(t, moduleRoot, installed(t, "git"), "checkout-index", "--all", "--prefix", dir+"/")
	return dir
}

// kptForms runs a test with our functions as images, and as programs. key and value name one in a step.
func kptForms(t *testing.T, test func(t *testing.T, key string, value func(name string) string)) {
	needKpt(t)
	t.Run("exec", func(t *testing.T) {
		test(t, "exec", func(name string) string { return built(t, name) })
	})
	t.Run("image", func(t *testing.T) {
		kptEngine(t)
		test(t, "image", func(name string) string { return image.LocalPrefix + "/" + name + ":latest" })
	})
}

func TestKptRendersTheRepositoryAndEachExample(t *testing.T) {
	ourImage := regexp.MustCompile(`image: ` + image.LocalPrefix + `/([a-z-]+)\S*`)
	kptForms(t, func(t *testing.T, key string, value func(string) string) {
		root := kptRepository(t)
		packages := []string{"."}
		err := fs.WalkDir(os.DirFS(root), "examples", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "Kptfile" {
				packages = append(packages, filepath.Dir(name))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range packages {
			writeFile(t, filepath.Join(root, name), "Kptfile", ourImage.ReplaceAllStringFunc(kptRead(t, root, name, "Kptfile"), func(line string) string {
				return key + ": " + value(ourImage.FindStringSubmatch(line)[1])
			}))
		}
		for _, name := range packages {
			t.Run(name, func(t *testing.T) {
				dir := kptCompare(t, filepath.Join(root, name), false)
				first := kptRead(t, dir, "Kptfile")
				run(t, dir, "kpt", "fn", "render", "--allow-exec")
				if second := kptRead(t, dir, "Kptfile"); second != first {
					t.Errorf("the Kptfile was:\n%s\nand after a second render is:\n%s", first, second)
				}
				t.Run("status", func(t *testing.T) {
					needRecentKpt(t)
					_, status, _ := strings.Cut(first, "\nstatus:\n")
					steps, lines := strings.Count(status, "exitCode:"), strings.Count(status, "\n")
					t.Logf("the status has %d lines for %d steps", lines, steps)
					if steps == 0 || lines > 10+10*steps {
						t.Errorf("the status is missing or long:\n%s", status)
					}
				})
			})
		}
	})
}

func TestKptEvalTakesArgumentsAndKeepsResults(t *testing.T) {
	kptForms(t, func(t *testing.T, key string, value func(string) string) {
		dir, results := t.TempDir(), t.TempDir()
		writeFile(t, dir, "account.yaml", "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: cart # kpt-set: ${name}\n")
		eval := func(name string, args ...string) []string {
			return append([]string{"fn", "eval", "--" + key, value(name), "--results-dir", results}, args...)
		}
		if _, err := try(t, dir, "kpt", eval("validate-namespace")...); err == nil {
			t.Error("a missing namespace passes")
		}
		for _, want := range []string{"path: account.yaml", "path: metadata.namespace", "rule: namespace-missing"} {
			if text := kptRead(t, results, "results.yaml"); !strings.Contains(text, want) {
				t.Errorf("%q is not in:\n%s", want, text)
			}
		}
		run(t, dir, "kpt", eval("apply-setters", "--", "name=till")...)
		run(t, dir, "kpt", eval("set-namespace", "--", "namespace=shop")...)
		run(t, dir, "kpt", eval("validate-namespace")...)
		if text := kptRead(t, dir, "account.yaml"); !strings.HasSuffix(text, "  name: till # kpt-set: ${name}\n  namespace: shop\n") {
			t.Errorf("the file is:\n%s", text)
		}
	})
}

func TestKptDocShowsTheReadme(t *testing.T) {
	needKpt(t)
	e, bin := kptEngine(t), t.TempDir()
	// Here kpt asks for the default network, which would make podman edit the host's firewall.
	script := "#!/bin/sh\nif [ \"$1\" = run ]; then shift; set -- run --network none \"$@\"; fi\nexec '" + e.podman + "' \"$@\"\n"
	if err := os.Chmod(writeFile(t, bin, "podman", script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, f := range functions.All() {
		if doc := run(t, "", "kpt", "fn", "doc", "--image", image.LocalPrefix+"/"+f.Name+":latest"); !strings.Contains(doc, strings.TrimSpace(f.Doc)) {
			t.Errorf("kpt fn doc prints for %s:\n%s", f.Name, doc)
		}
	}
}
