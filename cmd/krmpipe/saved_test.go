package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// savedTree is a package and a kustomization, with an accent in every file and a space in each folder.
func savedTree() map[string]string {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\n"
	return map[string]string{
		"my café/Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: p\ninfo:\n  description: café\npipeline:\n  mutators:\n" +
			"  - image: localhost/krmpipe/apply-setters\n    configPath: setters.yaml\n",
		"my café/setters.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: setters\n  annotations:\n" +
			"    config.kubernetes.io/local-config: \"true\"\ndata:\n  dish: crème\n",
		"my café/web.yaml":       head + "  namespace: shop\ndata:\n  dish: pâté # kpt-set: ${dish}\n",
		"my café/.krmignore":     "old thé/\nnotes.yaml\n",
		"my café/notes.yaml":     "]",
		"my café/old thé/a.yaml": "]",
		"my app/kustomization.yaml": "resources:\n- web.yaml\ncommonAnnotations:\n  dish: crème\n" +
			"patchesStrategicMerge:\n- patch.yaml\n",
		"my app/web.yaml": head + "  namespace: shop\ndata:\n  dish: pâté\n",
		// The fault shows that the patch was applied.
		"my app/patch.yaml": head + "  namespace: shop\n  annotations:\n    pulumi.com/waitFor: jsonpath={.metadata}=thé\n",
	}
}

// savedRun runs a command in a new copy of the files, which becomes the working directory.
func savedRun(t *testing.T, files map[string]string, args ...string) (status int, output string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	// TestMain has put this binary on PATH under that name.
	cmd := exec.CommandContext(t.Context(), "krmpipe", args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), string(out)
}

// expectClean checks that each command that reads the file does what it does with the clean tree.
func expectClean(t *testing.T, files map[string]string, file string) {
	t.Helper()
	expect := func(status int, phrase string, args ...string) {
		t.Helper()
		if got, output := savedRun(t, files, args...); got != status || !strings.Contains(output, phrase) {
			t.Errorf("%s: want exit status %d and %q, got %d and:\n%s", args, status, phrase, got, output)
		}
	}
	if strings.HasPrefix(file, "my app/") {
		expect(1, "[wait-never-ends]", "check", "my app")
		expect(0, "1 file changed\n0 errors, 0 warnings", "fix")
		return
	}
	expect(0, "0 errors, 0 warnings", "check", "my café")
	expect(0, "1 file changed\n0 errors, 0 warnings", "render", "my café")
	written, _ := filepath.Glob("my café/web.*")
	if data, err := os.ReadFile(written[0]); err != nil || !bytes.Contains(data, []byte("crème")) {
		t.Errorf("the setter was not applied: %v\n%s", err, data)
	}
}

func TestSavedForms(t *testing.T) {
	encode := func(e encoding.Encoding) func(string) (string, error) { return e.NewEncoder().String }
	replace := func(old, with string) func(string) (string, error) {
		return func(text string) (string, error) { return strings.ReplaceAll(text, old, with), nil }
	}
	asJSON := func(text string) (string, error) {
		var value map[string]any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			return "", err
		}
		data, err := json.MarshalIndent(value, "", "\t")
		return string(data), err
	}
	asFlow := func(text string) (string, error) {
		var doc yaml.Node
		if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
			return "", err
		}
		doc.Content[0].Style = yaml.FlowStyle
		data, err := yaml.Marshal(&doc)
		return string(data), err
	}
	const marked, ignore = "my café/web.yaml", "my café/.krmignore"
	for _, form := range []struct {
		name string
		save func(string) (string, error)
		// cause is what a refusal says. Without one, the result is the clean file's.
		cause string
		// except lists the files that have no such form.
		except string
	}{
		{name: "clean", save: replace("\n", "\n")},
		{name: "CRLF", save: replace("\n", "\r\n")},
		{name: "BOM", save: encode(unicode.UTF8BOM)},
		{name: "UTF-16 LE", save: encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))},
		{name: "UTF-16 BE", save: encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM))},
		{name: "JSON", save: asJSON, except: marked + ignore},
		{name: "flow style", save: asFlow, except: ignore},
		{name: "Latin-1", save: encode(charmap.ISO8859_1), cause: "not UTF-8 text"},
		{name: "tabs", save: replace("\n  ", "\n\t"), cause: "indent with spaces, not tabs", except: ignore},
	} {
		for _, file := range []string{"my café/Kptfile", "my café/setters.yaml", marked, ignore, "my app/kustomization.yaml", "my app/web.yaml", "my app/patch.yaml"} {
			if strings.Contains(form.except, file) {
				continue
			}
			t.Run(form.name+"/"+file, func(t *testing.T) {
				files := savedTree()
				var err error
				if files[file], err = form.save(files[file]); err != nil {
					t.Fatal(err)
				}
				if form.cause == "" {
					expectClean(t, files, file)
					return
				}
				commands := [][]string{{"check", filepath.Dir(file)}}
				if strings.HasPrefix(file, "my café/") {
					commands = append(commands, []string{"render", "my café"})
				} else if file == "my app/kustomization.yaml" {
					commands = append(commands, []string{"fix"})
				}
				for _, args := range commands {
					if status, output := savedRun(t, files, args...); status != 1 || !strings.Contains(output, file+":") || !strings.Contains(output, form.cause) {
						t.Errorf("%s: want exit status 1 and %q, got %d and:\n%s", args, form.cause, status, output)
					}
				}
			})
		}
	}
}

// kustomize 5 builds such a file to its first document alone, and exits with 0.
func TestSavedUTF16LosesDocumentsInKustomize(t *testing.T) {
	files := savedTree()
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String(files["my app/web.yaml"] + "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: second}\n")
	if err != nil {
		t.Fatal(err)
	}
	files["my app/web.yaml"] = text
	const want = `my app/web.yaml:9:1: error: kustomize reads only the first document of a UTF-16 file, so it would drop ConfigMap "second"`
	if status, output := savedRun(t, files, "check", "my app"); status != 1 || !strings.Contains(output, want) {
		t.Errorf("exit status %d:\n%s", status, output)
	}
}

func TestSavedNames(t *testing.T) {
	renamed := func(from, to string) map[string]string {
		files := savedTree()
		files[to] = files[from]
		delete(files, from)
		return files
	}
	expectClean(t, renamed("my café/web.yaml", "my café/web.YAML"), "my café/web.YAML")

	flux := map[string]string{"Kustomization.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a, namespace: b}\n"}
	spare := savedTree()
	spare["my café/Kptfile.txt"] = spare["my café/Kptfile"]
	for _, test := range []struct {
		files  map[string]string
		args   []string
		status int
		want   string
	}{
		{renamed("my café/Kptfile", "my café/kptfile"), []string{"render", "my café"}, 2, "it has no Kptfile; rename kptfile"},
		{renamed("my café/Kptfile", "my café/Kptfile.yaml"), []string{"render", "my café"}, 2, "it has no Kptfile; rename Kptfile.yaml"},
		{renamed("my café/Kptfile", "my café/kptfile"), []string{"check", "my café"}, 1, `kpt on Linux does not know it as "kptfile"`},
		{renamed("my app/kustomization.yaml", "my app/Kustomization.yaml"), []string{"check", "my app"}, 1, "rename it to kustomization.yaml"},
		{renamed("my app/kustomization.yaml", "my app/Kustomization.yaml"), []string{"fix"}, 0, `kustomize on Linux does not know it as "Kustomization.yaml"`},
		{renamed("my app/kustomization.yaml", "my app/kustomization.YAML"), []string{"fix", "my app/kustomization.YAML"}, 0, "rename it to kustomization.yaml"},
		{flux, []string{"check"}, 0, "0 errors, 0 warnings"},
		{spare, []string{"render", "my café"}, 0, "0 errors, 0 warnings"},
	} {
		if status, output := savedRun(t, test.files, test.args...); status != test.status || !strings.Contains(output, test.want) {
			t.Errorf("%s: want exit status %d and %q, got %d and:\n%s", test.args, test.status, test.want, status, output)
		}
	}
}
