package document

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	f, err := Parse("a.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func decoded(t *testing.T, data []byte) (value any) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return value
}

func TestEveryJSONIsReadEditedAndEncoded(t *testing.T) {
	for _, entry := range []string{
		`"a": "\ud83d\ude80 \ud83d \/ \u0000 \b\f"`, "\"a\"\n:\t[\t1,\r2.50e+3,\r\n-0 ,true,null,{},[]]", `"` + strings.Repeat("k", 2000) + `":{"b":1}`,
		"\"a\": \"\x7f \u0085 \u009f \u2028 \ufeff \uffff é\"", `"<<": {"a": "#"}`, `"":""`, `"a":"\\"`,
	} {
		text := "\t{" + entry + ",\"last\": \"old\"}\n"
		f := mustParse(t, text)
		root := f.Roots[0]
		if got := decoded(t, EncodeJSON(root)); !reflect.DeepEqual(got, decoded(t, []byte(text))) {
			t.Errorf("%q is read as %q", text, got)
		}
		block := Copy(root)
		Unstyle(block)
		for _, n := range []*Node{Copy(root), block} {
			if again, _ := ParseValue("# YAML\n" + string(Encode(n))); !Equal(again, root) {
				t.Errorf("%q is encoded as %s", text, Encode(n))
			}
		}
		last := Get(root, "last")
		if got := string([]rune(f.Line(last.Line))[last.Column-1:]); got != `"old"}` {
			t.Errorf("in %q, %d:%d is at %q", text, last.Line, last.Column, got)
		}
		f.Set(last, NewString("new"))
		if got, _, err := f.Bytes(); string(got) != strings.Replace(text, "old", "new", 1) {
			t.Errorf("%q becomes %q: %v", text, got, err)
		}
	}
}

func TestJSONLinesEndOnlyAtLineBreaks(t *testing.T) {
	if n := Get(mustParse(t, "{\"a\": \"\u2028\u0085\",\r\n \"b\": 1}").Roots[0], "b"); n.Line != 2 || n.Column != 7 {
		t.Errorf("b is at %d:%d", n.Line, n.Column)
	}
}

func TestWhatIsWrittenToJSONIsJSON(t *testing.T) {
	for _, value := range []string{
		"010", "0x1F", "1_000", "+1", ".5", "1.", "1e3", "~", "True", "2001-01-01", "!!str 1", "!!int '7'", "!!binary aGk=", "'it''s'",
		"|\n  a\n  b\n", "{1: a, 010: b}", "[&x {a: b}, *x, {<<: *x}]", "a: b # c\n# d\ne: [f]", "{}", "- ", "!!map {a: b}",
	} {
		want, err := yaml.YAMLToJSON([]byte(value))
		if err != nil {
			t.Fatal(err)
		}
		want = []byte(`{"k": ` + string(want) + `}`)
		for _, text := range []string{`{}`, `{"k": "v"}`, `{"k": {"old": 1}}`, "{\n\t\"gone\": []\n}"} {
			f := mustParse(t, text)
			source := NewMap(NewString("k"), mustParse(t, value).Roots[0])
			f.Assign(f.Roots[0], source)
			got, _, err := f.Bytes()
			if err != nil || !reflect.DeepEqual(decoded(t, got), decoded(t, want)) {
				t.Errorf("%q in %s gives %s, want %s: %v", value, text, got, want, err)
			}
		}
	}
}

func TestMayHoldResources(t *testing.T) {
	for text, want := range map[string]bool{
		"apiVersion: v1\nkind: A\n":                                 true,
		"a: b\n---\n  'kind' : A\n  \"metadata\": {}\n":             true,
		"# c\r--- # c\rkind: List\ritems: []\r":                     true,
		"--- {apiVersion: v1, kind: A}\n":                           true,
		"a: &a\n  kind: A\n  apiVersion: v1\n<<: *a\n":              true,
		`{"a": [{"b": "}"}, 1], "kind": "A", "api\u0056ersion": 1}`: true,
		"apiVersion: v1\nentries:\n  kind: A\n  metadata: {}\n":     false,
		"- apiVersion: v1\n  kind: A\n":                             false,
		`{"a": {"apiVersion": "v1", "kind": "A"}, "b": "kind"}`:     false,
		`[{"apiVersion": "v1", "kind": "A"}]`:                       false,
	} {
		if got := MayHoldResources([]byte(text)); got != want {
			t.Errorf("%q gives %t", text, got)
		}
	}
}
