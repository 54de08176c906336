package document

import "testing"

func TestNearest(t *testing.T) {
	root := parse(t, "a:\n- {name: p, v: first}\n- {name: q, v: second}\nb.c: dotted\n").Roots[0]
	for path, want := range map[string]string{
		"a[0].v": "first", ".a[name=q].v": "second", `["b.c"]`: "dotted", "['b.c']": "dotted", "a[1].v.missing": "second",
	} {
		if got := Nearest(root, path).Value; got != want {
			t.Errorf("%s leads to %q, want %q", path, got, want)
		}
	}
	for _, path := range []string{"", "a[", "a[x]", `a["b]`} {
		if _, ok := ParsePath(path); ok {
			t.Errorf("%q parses", path)
		}
	}
}
