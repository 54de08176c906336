package kinds

import (
	"os"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
)

func readCRDs(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/crds.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestCRDSchemas(t *testing.T) {
	c := New(parse(t, readCRDs(t)), nil)
	for _, test := range []struct{ version, kind, path, want string }{
		{"v1", "Widget", "", "object"},
		{"v1", "Widget", "apiVersion", "string"},
		{"v1", "Widget", "metadata.generation", "integer omitted"},
		{"v1", "Widget", "status", "nil"},
		{"v1", "Widget", "size", "integer"},
		{"v1", "Widget", "aliased", "integer"},
		{"v1", "Widget", "merged", "integer [1 2]"},
		{"v1", "Widget", "phase", "string [Down Up]"},
		{"v1", "Widget", "shapes", "any open"},
		{"v1", "Widget", "port", "int-or-string"},
		{"v1", "Widget", "memory", "quantity"},
		{"v1", "Widget", "flags", "object open"},
		{"v1", "Widget", "flags.debug", "boolean"},
		{"v1", "Widget", "loose", "object open"},
		{"v1", "Widget", "closed", "object"},
		{"v1", "Widget", "anything", "any open"},
		{"v1", "Widget", "partly", "object open"},
		{"v1", "Widget", "partly.known", "object"},
		{"v1", "Widget", "partly.other", "nil"},
		{"v1", "Widget", "ratios.[]", "number"},
		{"v1", "Widget", "blobs.[]", "object open"},
		{"v1", "Widget", "template.metadata.name", "string omitted"},
		{"v1", "Widget", "scalar", "any open"},
		{"v1", "Widget", "twisted", "any open"},
		{"v1", "Widget", "twisted.[]", "nil"},
		{"v2", "Widget", "", "object open"},
		{"v2", "Widget", "size", "nil"},
		{"v3", "Widget", "", "nil"},
		{"v4", "Widget", "", "nil"},
		{"v5", "Widget", "kind", "string"},
		{"v9", "Widget", "", "nil"},
		{"", "Widget", "", "nil"},
		{"v1", "Legacy", "spec", "object open"},
		{"v2", "Legacy", "", "nil"},
		{"v2", "Pruned", "spec", "object"},
	} {
		if got := describe(c.Schema("a.dev/"+test.version, test.kind), test.path); got != test.want {
			t.Errorf("%s %s %s: got %q, want %q", test.version, test.kind, test.path, got, test.want)
		}
	}
}

func FuzzCRD(f *testing.F) {
	f.Add(readCRDs(f))
	for _, spec := range []string{"null", "[a]", "{group: [a], names: a}", "{group: a.dev, names: {kind: Widget}, versions: {v1: a}, scope: [a]}"} {
		f.Add("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: " + spec)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := document.Parse("input.yaml", []byte(text))
		if err != nil {
			return
		}
		c := New(file.Resources(), nil)
		for _, r := range file.Resources() {
			gk, _ := definedBy(r)
			c.Scope(gk)
			s := c.Schema(gk.Group+"/v1", gk.Kind)
			if s != nil && s.Field("metadata").Field("name").Type() != String {
				t.Errorf("%v has no metadata.name", gk)
			}
			walk(t, s, map[*members]bool{})
		}
	})
}
