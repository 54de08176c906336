package tree

import (
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
)

func TestLargeFileThatIsNoManifestIsParsedOnlyOnRequest(t *testing.T) {
	const entries = 20_000
	for name, text := range map[string]string{
		"index.yaml": "apiVersion: v1\nentries:\n" + strings.Repeat("- {apiVersion: v1, kind: A}\n", entries),
		"data.json":  `{"entries": [` + strings.Repeat(`{"apiVersion": "v1", "kind": "A"},`, entries-1) + "{}]}",
	} {
		file, data := &File{Path: name}, []byte(text)
		if allocations := testing.AllocsPerRun(1, func() { file.Parse(data) }); file.Doc != nil || allocations > 2*entries {
			t.Errorf("%s is parsed, in %v allocations", name, allocations)
		}
		doc, err := file.Document()
		if err != nil || len(document.Items(doc.Roots[0], "entries")) != entries {
			t.Errorf("%s is not parsed on request: %v", name, err)
		}
	}
}

func TestLargeManifestIsParsed(t *testing.T) {
	file := &File{Path: "a.yaml"}
	file.Parse([]byte(strings.Repeat("- filler\n", 50_000) + "---\napiVersion: v1\nkind: A\n"))
	if len(file.Resources) != 1 {
		t.Errorf("got %v and %v", file.Resources, file.Findings)
	}
}
