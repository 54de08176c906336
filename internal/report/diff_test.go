package report

import (
	"os"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/internal/stage"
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
			err := Diff(&out, change)
			if got := out.String(); err != nil || strings.Contains(got, "hunter") || !strings.Contains(got, "hidden") || !strings.Contains(got, "shown-") {
				t.Errorf("%s, %s: %v\n%s", name, how, err, got)
			}
		}
	}
}
