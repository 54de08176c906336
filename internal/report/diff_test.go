package report

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/pkg/document"
)

func TestDiffHidesSecretValues(t *testing.T) {
	const head = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"
	const plain = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:\n  tag: shown-@\n"
	exists, err := os.Stat(".")
	if err != nil {
		t.Fatal(err)
	}
	// @ becomes 1 in the old text, and 2 in the new.
	for name, text := range map[string]string{
		"plain":        head + "stringData:\n  same: hunter\n  key: hunter@\n" + plain,
		"block":        head + "stringData:\n  key: |\n    hunter\n\n    # hunter@\n    hunter\n" + plain,
		"folded":       head + "stringData:\n  key: >-\n    hunter\n    hunter@\n" + plain,
		"wrapped":      head + "stringData:\n  key: \"hunter\n    hunter@\"\n  more: hunter\n    hunter@\n" + plain,
		"flow":         "{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {a: hunter@,\n  b: hunter}}\n" + plain,
		"json":         "{\n \"data\": {\n  \"a\": \"hunter@\"\n },\n \"kind\": \"Secret\",\n \"apiVersion\": \"v1\",\n \"type\": \"shown-@\"\n}",
		"alias":        head + "x: &v hunter@\ndata: {a: *v}\n" + plain,
		"list":         "apiVersion: v1\nkind: List\nitems:\n- kind: Secret\n  data:\n    a: hunter@\n" + plain,
		"generator":    "secretGenerator:\n- name: db\n  literals:\n  - a=hunter@\nnamePrefix: shown-@\n",
		"inline patch": "patches:\n- patch: |\n    kind: Secret\n    data: {a: hunter@}\nnamePrefix: shown-@\n",
		"json patch":   "patches:\n- patch: |\n    - {op: add, path: /data/a, value: hunter@}\n  target: {kind: Secret}\nnamePrefix: shown-@\n",
		"no kind":      "patches:\n- target: {name: db}\n  patch: |\n    - {op: add, path: /data/a, value: hunter@}\nnamePrefix: shown-@\n",
		"pattern":      "patches:\n- target: {kind: S.*}\n  patch: 'hunter@'\n- target: {kind: D.*}\n  patch: shown-@\n",
		"transformer":  "transformers:\n- |\n  kind: PatchTransformer\n  target: {name: db}\n  patch: hunter@\nnamePrefix: shown-@\n",
		"builtin":      "kind: SecretGenerator\nliterals: [a=hunter@]\ntype: shown-@\n",
		"comments":     head + "# hunter@\ndata: # hunter\n  # hunter\n  a: b\n\n  # hunter@\ntype: shown-@\n#stringData: {a: hunter}\n",
		"old literal":  "secretGenerator:\n# hunter\n- name: db\n#  literals: [a=hunter@]\nnamePrefix: shown-@\n",
		"setter":       head + "data:\n  a: x # kpt-set: ${a}\n---\ndata:\n  a: hunter@ # kpt-set: ${b}\n  b: |\n    hunter@\nurl: u:hunter@ # kpt-set: u:${a}\n" + plain,
		"crlf":         strings.ReplaceAll(head+"data:\n  a: hunter@\n"+plain, "\n", "\r\n"),
		"cr":           strings.ReplaceAll(head+"data:\n  a: hunter@\n", "\n", "\r") + "\n" + plain,
		"other breaks": "x: \"a\u2028\u2028\u0085\u2029 b\"\n" + head + "data:\n  a: hunter@\n" + plain,
		"last line":    plain + "---\n" + head + "data:\n  a: hunter@",
		"later hunk":   plain + strings.Repeat("# far\n", 20) + "---\n" + head + "data:\n  a: hunter@\n",
	} {
		old, updated := []byte(strings.ReplaceAll(text, "@", "1")), []byte(strings.ReplaceAll(text, "@", "2"))
		for how, change := range map[string]stage.Change{
			"changed": {Info: exists, Old: old, New: updated},
			"grown":   {Info: exists, Old: old, New: append([]byte("\n\n\n\n\n"), updated...)},
			"shrunk":  {Info: exists, Old: append([]byte("\n\n\n\n\n"), old...), New: updated},
			"new":     {New: updated},
			"removed": {Info: exists, Old: old, Remove: true},
		} {
			change.Path = "a.yaml"
			var out strings.Builder
			err := Diff(&out, []stage.Change{change}, nil)
			if got := out.String(); err != nil || strings.Contains(got, "hunter") || !strings.Contains(got, "hidden") || !strings.Contains(got, "shown-") {
				t.Errorf("%s, %s: %v\n%s", name, how, err, got)
			}
		}
	}
}

// changed returns the diff of a file in which @ changes from 1 to 2.
func changed(t *testing.T, name, text string, around ...*document.File) string {
	t.Helper()
	exists, err := os.Stat(".")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	change := stage.Change{Path: name, Info: exists, Old: []byte(strings.ReplaceAll(text, "@", "1")), New: []byte(strings.ReplaceAll(text, "@", "2"))}
	if err := Diff(&out, []stage.Change{change}, around); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestDiffHidesWhatOtherFilesPutIntoSecrets(t *testing.T) {
	for user, hidden := range map[string]bool{
		"patches: [{path: ../a.yaml, target: {name: db}}]":           true,
		"secretGenerator: [{name: db, files: [config=../a.yaml]}]":   true,
		"kind: Secret\nstringData:\n  a: x # kpt-set: ${password}\n": true,
		"patches: [{path: ../a.yaml, target: {kind: Deployment}}]":   false,
		"patches: [{path: ../a.yaml, target: {group: apps}}]":        false,
		"kind: ConfigMap\ndata:\n  a: x # kpt-set: ${password}\n":    false,
	} {
		around, err := document.Parse("app/kustomization.yaml", []byte(user))
		if err != nil {
			t.Fatal(err)
		}
		if got := changed(t, "a.yaml", "data:\n  password: hunter@\n", around); strings.Contains(got, "hunter") == hidden {
			t.Errorf("beside %q:\n%s", user, got)
		}
	}
}

func TestDiffHoldsNoCommandOfARunner(t *testing.T) {
	got := changed(t, "a.yaml", "a: |\n  ::error::a\n  ##[error]@ ##vso[task.x]\n  \u00a0::stop-commands::b\nb: \"\u202e\"\rc: d\n")
	if regexp.MustCompile(`(?m)^[\s\x{a0}]*::|##\w*\[|[\r\x{202e}]`).MatchString(got) || !strings.Contains(got, "error") {
		t.Errorf("got %q", got)
	}
}

func TestDiffAppliesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	for _, text := range []string{"a: b\r\nc: x@\r\n", "\ufeffa: x@\n", "a: b\nc: x@", "a: \"\t👩\u200d💻\u00a0\"\nb: echo ::set::@ ## c\n"} {
		t.Chdir(t.TempDir())
		if err := os.WriteFile("a b.yaml", []byte(strings.ReplaceAll(text, "@", "1")), 0o666); err != nil {
			t.Fatal(err)
		}
		git := exec.Command("git", "-c", "core.autocrlf=false", "apply")
		git.Stdin = strings.NewReader(changed(t, "a b.yaml", text))
		log, err := git.CombinedOutput()
		if got, _ := os.ReadFile("a b.yaml"); string(got) != strings.ReplaceAll(text, "@", "2") {
			t.Errorf("%q becomes %q: %v: %s", text, got, err, log)
		}
	}
}
