package document

import (
	"strings"
	"testing"
)

func parse(t testing.TB, text string) *File {
	t.Helper()
	f, err := Parse("in.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return f
}

func spliced(t testing.TB, f *File) string {
	t.Helper()
	data, _, err := f.Bytes()
	if err != nil {
		t.Fatalf("%v\n%s", err, f.Source())
	}
	return string(data)
}

type edit func(t *testing.T, f *File, root *Node)

func value(t *testing.T, text string) *Node { return Copy(parse(t, text).Roots[0]) }

func dotted(keys string) []string {
	return strings.FieldsFunc(keys, func(r rune) bool { return r == '.' })
}

func setText(at, text string) edit {
	return func(_ *testing.T, f *File, root *Node) { f.Set(f.Own(root, dotted(at)...), NewString(text)) }
}

func set(at, yaml string) edit {
	return func(t *testing.T, f *File, root *Node) { f.Set(f.Own(root, dotted(at)...), value(t, yaml)) }
}

func put(at, after, key, yaml string) edit {
	return func(t *testing.T, f *File, root *Node) {
		f.PutAfter(f.Own(root, dotted(at)...), after, key, value(t, yaml))
	}
}

func remove(at, key string) edit {
	return func(_ *testing.T, f *File, root *Node) { f.Delete(Get(root, dotted(at)...), key) }
}

func splice(at string, from, to int, yaml string) edit {
	return func(t *testing.T, f *File, root *Node) {
		f.Splice(Get(root, dotted(at)...), from, to, value(t, yaml).Content...)
	}
}

func TestSplice(t *testing.T) {
	tests := []struct {
		name, in string
		edit     edit
		want     string
	}{
		{"scalar keeps its spacing", "a:   x   # c\n\nb: y\n", setText("a", "z"), "a:   z   # c\n\nb: y\n"},
		{"scalar keeps its quotes", "a: 'x'\n", setText("a", "it's"), "a: 'it''s'\n"},
		{"old boolean word is quoted", "a: x\n", setText("a", "no"), "a: \"no\"\n"},
		{"base 60 is quoted", "a: x\n", setText("a", "12:30"), "a: \"12:30\"\n"},
		{"punctuation is quoted", "a: x\n", setText("a", "b: c # d"), "a: \"b: c # d\"\n"},
		{"emoji stays", "a: x\n", setText("a", "🙂"), "a: 🙂\n"},
		{"integer drops the quotes", "a: \"\" # c\n", set("a", "3"), "a: 3 # c\n"},
		{"columns count characters", "{é🙂: x, b: y}\n", setText("b", "z"), "{é🙂: x, b: z}\n"},
		{"line separator counts as a line", "a: \"x\u2028y\"\nb: c\n", setText("b", "d"), "a: \"x\u2028y\"\nb: d\n"},
		{"blank value", "a: # c\nb:\n", setText("a", "x"), "a: x # c\nb:\n"},
		{"wrapped scalar", "a: one\n  two # c\nb: y\n", setText("a", "x"), "a: x # c\nb: y\n"},
		{"anchor stays", "a: &n x\nb: *n\n", setText("a", "z"), "a: &n z\nb: *n\n"},
		{"alias is replaced", "a: &n x\nb: *n\n", setText("b", "z"), "a: &n x\nb: z\n"},
		{"merged key is overridden", "a: &n {k: x}\nb:\n  <<: *n\n", setText("b.k", "z"), "a: &n {k: x}\nb:\n  <<: *n\n  k: z\n"},
		{"orphaned alias is expanded", "a: &n x\nb: *n\n", remove("", "a"), "b: x\n"},
		{"lines become a block", "a: x # c\nb: y\n", setText("a", "1\n2\n"), "a: | # c\n  1\n  2\nb: y\n"},
		{"block keeps its indentation", "a: |\n     x\n\nb: y\n", setText("a", "1\n2"), "a: |-\n     1\n     2\n\nb: y\n"},
		{"block would swallow a comment", "a: x\n  # c\nb: y\n", setText("a", "1\n2\n"), "a: \"1\\n2\\n\"\n  # c\nb: y\n"},
		{"CRLF", "a: x\r\nb: y\r\n", set("a", "- 1\n- 2"), "a:\r\n- 1\r\n- 2\r\nb: y\r\n"},
		{"byte order mark stays", "\ufeffa: x\n", setText("a", "z"), "\ufeffa: z\n"},
		{"key is added in place", "m:\n    a: x # c\n    # d\n    b: y\n", put("m", "a", "k", "z"), "m:\n    a: x # c\n    k: z\n    # d\n    b: y\n"},
		{"new lines follow the layout", "m:\n    l:\n      - x\n", put("", "", "k", "p:\n- q"), "m:\n    l:\n      - x\nk:\n    p:\n      - q\n"},
		{"no final line break", "a: x", put("", "", "b", "z"), "a: x\nb: z"},
		{"empty map grows", "a: {} # c\n", put("a", "", "k", "v"), "a: # c\n  k: v\n"},
		{"flow map grows", "a: {b: c}\n", put("a", "", "k", "v,w"), "a: {b: c, k: \"v,w\"}\n"},
		{"JSON stays JSON", "{\n\t\"a\": 1\n}\n", put("", "", "b", "[x, 2]"), "{\n\t\"a\": 1,\n\t\"b\": [\"x\", 2]\n}\n"},
		{"key is removed", "a: x\n# about b\nb:\n  c: d # e\nf: g\n", remove("", "b"), "a: x\n# about b\nf: g\n"},
		{"last key is removed", "a: # c\n  b: x\nf: g\n", remove("a", "b"), "a: {} # c\nf: g\n"},
		{"entry is inserted", "l:\n  - a # 1\n  - c\n", splice("l", 1, 1, "[b]"), "l:\n  - a # 1\n  - b\n  - c\n"},
		{"first entry is replaced", "l:\n# head\n- a # 1\n- c\n", splice("l", 0, 1, "- k: v\n  j: w"), "l:\n# head\n- k: v\n  j: w\n- c\n"},
		{"equal entries stay", "l:\n- 'a' # 1\n- b\n", set("l", "[z, a]"), "l:\n- z\n- 'a' # 1\n"},
		{"list is emptied", "l: # c\n- a\nk: v\n", set("l", "[]"), "l: [] # c\nk: v\n"},
		{"flow list", "l: [a, b] # c\n", set("l", "- x\n- b\n- z"), "l: [x, b, z] # c\n"},
		{"key without a colon is encoded afresh", "k:   v\nm: { a,  b: c }\n", setText("m.a", "x"), "k:   v\nm: {a: x, b: c}\n"},
		{"bare tag above a map", "!\n  a: b\n", put("", "", "c", "d"), "!\n  a: b\n  c: d\n"},
		{"key is renamed", "a:  x # c\n", func(_ *testing.T, f *File, root *Node) { f.Set(root.Content[0], NewString("b")) }, "b:  x # c\n"},
		{"first key of an entry is removed", "- a: 1\n  b: 2\n", func(_ *testing.T, f *File, root *Node) { f.Delete(root.Content[0], "a") }, "- b: 2\n"},
		{"undone edit changes nothing", "l: [ 'a' ]\n", func(t *testing.T, f *File, root *Node) {
			set("l", "[b]")(t, f, root)
			set("l", "[a]")(t, f, root)
		}, "l: [ 'a' ]\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			f := parse(t, test.in)
			test.edit(t, f, f.Roots[0])
			if got := spliced(t, f); got != test.want {
				t.Errorf("got\n%s\nwant\n%s", got, test.want)
			}
		})
	}
}

func TestJSONStaysJSONWithANumberAsKey(t *testing.T) {
	f, err := Parse("a.json", []byte(`{"ports": {"a": "b"}}`))
	if err != nil {
		t.Fatal(err)
	}
	value, _ := ParseValue("{80: http}")
	f.Set(Get(f.Roots[0], "ports"), value)
	if got, _, err := f.Bytes(); err != nil || string(got) != `{"ports": {"80": "http"}}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestALongListKeepsItsEditsInOrder(t *testing.T) {
	const entry = "- {a: old}\n- b: old\n"
	f := parse(t, strings.Repeat(entry, 3000))
	for _, item := range f.Roots[0].Content {
		f.Set(item.Content[1], NewList(NewString("new")))
	}
	if got := spliced(t, f); got != strings.Repeat("- {a: [new]}\n- b:\n  - new\n", 3000) {
		t.Errorf("it starts with:\n%.200s", got)
	}
}
