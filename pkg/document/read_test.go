package document

import (
	"slices"
	"testing"
)

func TestReadsAreSafeOnAnyShape(t *testing.T) {
	root := parse(t, `
base: &base {a: 1, b: 2}
other: &other {b: 3, c: 4}
merged: {<<: [*base, *other], a: own}
alias: *base
twice: {k: first, k: last}
list: [a]
blank:
quoted: {"<<": *base}
`).Roots[0]
	for keys, want := range map[string]string{
		"merged.a": "own", "merged.b": "2", "merged.c": "4", "alias.a": "1", "twice.k": "last",
		"list.a": "", "list": "", "blank.x": "", "base.a.x": "", "absent.x": "", "quoted.a": "",
	} {
		if got := Text(root, dotted(keys)...); got != want {
			t.Errorf("%s is %q, want %q", keys, got, want)
		}
	}
	var fields []string
	for _, name := range []string{"merged", "twice", "list", "absent"} {
		for key, value := range Fields(Get(root, name)) {
			fields = append(fields, key.Value+"="+value.Value)
		}
	}
	if want := []string{"a=own", "b=2", "c=4", "k=last"}; !slices.Equal(fields, want) {
		t.Errorf("fields are %v, want %v", fields, want)
	}
}

func TestTypesAreKubernetes(t *testing.T) {
	for text, want := range map[string]Type{
		"no": Boolean, "y": Boolean, "'no'": String, "!!str on": String, "0123": Integer, "1e3": Float,
		"2026-01-02": String, "12:30": String, "~": Null, "[]": List, "{}": Map,
	} {
		if got := TypeOf(parse(t, text).Roots[0]); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestEqual(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want bool
	}{
		{"{a: x, b: [1]}", "b:\n- 1\na: 'x'", true},
		{"{a: &x {k: v}, b: {<<: *x}}", "{a: {k: v}, b: {k: v}}", true},
		{"{a: ~}", "a:", true},
		{"a: 1", "a: '1'", false},
		{"a: no", "a: 'no'", false},
		{"{a: x, b: y}", "{b: y, c: x}", false},
		{"[a, b]", "[b, a]", false},
	} {
		if got := Equal(parse(t, test.a).Roots[0], parse(t, test.b).Roots[0]); got != test.want {
			t.Errorf("Equal(%q, %q) = %v", test.a, test.b, got)
		}
	}
}

func TestLocate(t *testing.T) {
	f := parse(t, `kind: List
items:
- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
- apiVersion: v1
  kind: Secret
  metadata:
    name: b
    labels: {a.b/c: &token x}
  stringData:
    key: [*token]
`)
	secret := f.Resources()[1]
	name := secret.Locate(Get(secret.Root, "metadata", "name"), Invalid.New("m"))
	if name.String() != "in.yaml:7:11" || name.Field != "metadata.name" || name.Excerpt != "    name: b" || name.Index != 1 {
		t.Errorf("got %#v", name)
	}
	for n, field := range map[*Node]string{
		Items(secret.Root, "stringData", "key")[0]:      "stringData.key[0]",
		Get(secret.Root, "metadata", "labels", "a.b/c"): `metadata.labels["a.b/c"]`,
	} {
		if got := secret.Locate(n, Invalid.New("m")); got.Field != field || got.Excerpt != "" {
			t.Errorf("want %s with no excerpt, got %#v", field, got)
		}
	}
}

func TestScratchLeavesTheOriginalAlone(t *testing.T) {
	f := parse(t, "apiVersion: v1\nkind: A\nmetadata: {name: &n a}\nspec: *n\n")
	twin := Scratch(f.Resources())[0]
	twin.File.Set(Get(twin.Root, "metadata", "name"), NewString("b"))
	if f.Edited() || Text(f.Roots[0], "spec") != "a" || Text(twin.Root, "spec") != "b" {
		t.Errorf("the original has %q and the twin %q", Text(f.Roots[0], "spec"), Text(twin.Root, "spec"))
	}
}
