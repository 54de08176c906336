package marker

import (
	"slices"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
)

func TestCut(t *testing.T) {
	for _, c := range []struct {
		line, before, pattern string
		found                 bool
	}{
		{"a: b # kpt-set: ${v}", "a: b ", "${v}", true},
		{"#kpt-set:${v}\r\n", "", "${v}", true},
		{"#\tKPT_Set : ${v}", "", "${v}", true},
		{"# kpt-set ${v}", "", "${v}", true},
		{"# why # kpt-set: ${v}", "# why ", "${v}", true},
		{"# kpt-set: ${v} # see ${w}", "", "${v}", true},
		{"# kpt-set: ${v}\t#why", "", "${v}", true},
		{"# kpt-set: ${v} #why", "", "${v}", true},
		{"# kpt-set: ${v} #why, see #12", "", "${v}", true},
		{"# kpt-set: ${v} #", "", "${v}", true},
		{"# kpt-set: ${url}#top", "", "${url}#top", true},
		{"# kpt-set: join #${channel}", "", "join #${channel}", true},
		{"# kpt-set: #${channel}", "", "#${channel}", true},
		{"# kpt-set:  #${channel}", "", "#${channel}", true},
		{"# kpt-set: ${v", "", "${v", true},
		{"# kpt-set:", "", "", true},
		{"# kpt-set", "# kpt-set", "", false},
		{"# kpt-setters: ${v}", "# kpt-setters: ${v}", "", false},
		{"# use kpt-set: ${v}", "# use kpt-set: ${v}", "", false},
		{"kpt-set: ${v} #", "kpt-set: ${v} #", "", false},
	} {
		if before, pattern, found := Cut(c.line); before != c.before || pattern != c.pattern || found != c.found {
			t.Errorf("Cut(%q) = %q, %q, %v; want %q, %q, %v", c.line, before, pattern, found, c.before, c.pattern, c.found)
		}
	}
}

func TestOffsets(t *testing.T) {
	if got, want := Offsets([]byte("#kpt-set:\n# no\n##kpt-set:\n#")), []int{0, 16}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOn(t *testing.T) {
	for text, want := range map[string]int{
		"a: b # kpt-set: ${v}\n":          1,
		"a: # kpt-set: ${v}\n":            1,
		"a: # kpt-set: ${v}\n- b\n":       1,
		"a: | # kpt-set: ${v}\n  b\n":     1,
		"a: [b,\n  c] # kpt-set: ${v}\n":  2,
		"a:\n- b # kpt-set: ${v}\n":       0,
		"a: 'b # kpt-set: ${v}'\n":        0,
		"# kpt-set: ${v}\na: b\n":         0,
		"a: b\nnext: c # kpt-set: ${v}\n": 0,
	} {
		file, err := document.Parse("a.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		entry := file.Roots[0].Content
		if pattern, line := On(file, entry[0], entry[1]); line != want || (pattern == "${v}") != (want > 0) {
			t.Errorf("On(%q) = %q, line %d; want line %d", text, pattern, line, want)
		}
	}
}
