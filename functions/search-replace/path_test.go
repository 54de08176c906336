package searchreplace

import (
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

func TestPatterns(t *testing.T) {
	for _, test := range []struct {
		pattern, path string
		want          bool
	}{
		{"a.b", "a.b", true},
		{"a", "a.b", false},
		{"a.*", "a.b[0]", true},
		{"a.*", "a.b.c", false},
		{"**.c", "c", true},
		{"a.**", "a", true},
		{"a.*.b.**.b", "a.a.b.c.e.b", true},
		{"**.b.c", "b.b.b.c", true},
		{"**.b.c", "b.c.b", false},
		{"a[*].b", "a[3].b", true},
		{"*[1]", "a[1]", true},
		{"a[1]", "a[10]", false},
		{"a.b", "a[0].b", false},
	} {
		if got := pattern(strings.Split(test.pattern, ".")).matches(strings.Split(test.path, ".")); got != test.want {
			t.Errorf("%s on %s gives %t", test.pattern, test.path, got)
		}
	}
}

// FuzzSearch holds that no search crashes or breaks the file, and that a comment changes no data.
func FuzzSearch(f *testing.F) {
	const input = "apiVersion: example.com/v1\nkind: Shelf\nmetadata: {name: top}\nspec:\n  size: &n 1 # rows\n  again: *n\n  blank:\n  tags: [a, b]\n  rows:\n  - text: |\n      one\n  - [c]\n"
	f.Add("**.rows[*].*", "(o)ne", "${1}", "kpt-set: ${1}")
	f.Add("spec.new.key", "", "no", "")
	f.Add("**", "", "", "#: x")
	f.Fuzz(func(t *testing.T, path, regex, value, comment string) {
		config := document.NewStrings("apiVersion", "v1", "kind", "ConfigMap")
		valid := func(text string) string { return strings.ToValidUTF8(text, "?") }
		document.Add(config, "data", document.NewStrings("by-path", valid(path), "by-value-regex", valid(regex), "put-value", valid(value), "put-comment", valid(comment)))
		files, outcome := functiontest.Apply(t, Function, map[string]string{"config.yaml": string(document.EncodeJSON(config)), "a.yaml": input})
		before, _ := document.ParseValue(input)
		after, ok := document.ParseValue(files["a.yaml"])
		if said := functiontest.Text(outcome.Findings); !ok || value == "" && !document.Equal(before, after) || strings.Contains(said, "[function-failed]") {
			t.Errorf("%s\n%s", files["a.yaml"], said)
		}
	})
}
