package document_test

import (
	"bytes"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
)

func TestRewriteReachesComments(t *testing.T) {
	for name, text := range map[string]string{
		"own file":        "apiVersion: v1\nkind: A\nlist:\n- old\n#- old\n",
		"byte order mark": "\uFEFFapiVersion: v1\r\nkind: A\r\nlist:\r\n- old\r\n#- old\r\n",
		"item":            "apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: A\n  list:\n  - old\n  #- old\n# end\n",
		"later document":  "apiVersion: v1\nkind: B\n---\napiVersion: v1\nkind: A\nlist:\n- old\n#- old\n",
	} {
		change := func(text []byte) ([]byte, error) { return bytes.ReplaceAll(text, []byte("old"), []byte("new")), nil }
		file, err := document.Parse("a.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		resources := file.Resources()
		if err := resources[len(resources)-1].Rewrite(change); err != nil {
			t.Fatal(err)
		}
		want, _ := change([]byte(text))
		if got, changed, err := file.Bytes(); !bytes.Equal(got, want) || !changed {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, want)
		}
	}
}
