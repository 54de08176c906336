package validateschema

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// The server's libraries expect a sound CRD, and here they get whatever a user has written.
func TestNoCRDCrashesTheFunction(t *testing.T) {
	names, _ := filepath.Glob("testdata/c[ru]*.txtar")
	names = slices.DeleteFunc(names, func(name string) bool { return filepath.Base(name) == "custom-cel-cost.txtar" })
	if len(names) == 0 {
		t.Fatal("no cases")
	}
	values := []string{"null", "[]", "{}", "[null]", "[{}]", "-1", "0.5", "true", "array", "object", "map", "${LATER}", "{type: array}", "{default: {}}"}
	random := rand.New(rand.NewPCG(1, 0))
	for range 600 {
		archive, err := txtar.ParseFile(names[random.IntN(len(names))])
		if err != nil {
			t.Fatal(err)
		}
		in := function.Input{Target: function.Target{Applier: function.Unknown}}
		var texts []byte
		for _, file := range archive.Files {
			parsed, err := document.Parse(file.Name, file.Data)
			if err != nil || filepath.Ext(file.Name) != ".yaml" {
				continue
			}
			for _, r := range parsed.Resources() {
				nodes := slices.Collect(document.Nodes(r.Root))
				value, _ := document.ParseValue(values[random.IntN(len(values))])
				if holder := nodes[random.IntN(len(nodes))]; len(holder.Content) > 0 && value != nil {
					holder.Content[min(random.IntN(len(holder.Content))|1, len(holder.Content)-1)] = value
				}
				in.Resources, texts = append(in.Resources, r), append(append(texts, "---\n"...), document.Encode(r.Root)...)
			}
		}
		for _, f := range Function.Apply(t.Context(), in).Findings {
			if f.Rule == function.Failed.ID {
				t.Fatalf("%s\n%s", f.Message, texts)
			}
		}
	}
}
