package document

import (
	"testing"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

func TestApply(t *testing.T) {
	edit := func(operation finding.Operation, line, column int, value string, keys ...string) finding.Edit {
		return finding.Edit{Operation: operation, Position: finding.Position{Line: line, Column: column}, Value: value, Keys: keys, Old: "old"}
	}
	const refused = ""
	for _, row := range []struct {
		name, text string
		edit       finding.Edit
		want       string
	}{
		{"a value keeps its comment", "a: b # c\n", edit(finding.Set, 1, 4, "no"), "a: \"no\" # c\n"},
		{"a number becomes a string", "a: 1.10\n", edit(finding.Set, 1, 4, "1.10"), "a: \"1.10\"\n"},
		{"a list becomes a string", "a:\n- b\n- c\nd: e\n", edit(finding.Set, 2, 1, "b,c"), "a: b,c\nd: e\n"},
		{"keys are made", "a: b\n", edit(finding.Set, 1, 1, "e", "c", "d"), "a: b\nc:\n  d: e\n"},
		{"a key keeps its place", "a: b # c\nd: e\n", edit(finding.Rename, 1, 1, "z"), "z: b # c\nd: e\n"},
		{"a field goes", "a: b\nc: d\n", edit(finding.Delete, 1, 1, "", "c"), "a: b\n"},
		{"an entry goes", "a:\n- b: c\n- d\n", edit(finding.Delete, 2, 3, ""), "a:\n- d\n"},
		{"a part is replaced once", "a: |\n  old old\n", edit(finding.Replace, 1, 4, "new"), "a: |\n  new old\n"},
		{"a later document", "a: b\n---\na: b\n", edit(finding.Set, 3, 4, "c"), "a: b\n---\na: c\n"},
		{"an alias leaves its anchor", "a: &x b\nc: *x\nd: *x\n", edit(finding.Set, 2, 4, "e"), "a: &x b\nc: e\nd: *x\n"},
		{"an anchor leaves its aliases", "a: &x b\nc: *x\n", edit(finding.Set, 1, 4, "e"), "a: &x e\nc: b\n"},
		{"a merge keeps its value", "a: &x {b: c}\nd:\n  <<: *x\n", edit(finding.Set, 1, 11, "e"), "a: &x {b: e}\nd:\n  <<: *x\n  b: c\n"},
		{"an alias keeps its key", "a: &x {b: c}\nd: *x\n", edit(finding.Rename, 1, 8, "e"), "a: &x {e: c}\nd: {b: c}\n"},
		{"a merged key goes", "a: &x {b: c}\nd:\n  <<: *x\n  e: f\n", edit(finding.Delete, 3, 3, "", "b"), "a: &x {b: c}\nd:\n  e: f\n"},
		{"no node", "a: b\n", edit(finding.Set, 1, 3, "c"), refused},
		{"no position", "a: b\n", edit(finding.Set, 0, 0, "c"), refused},
		{"no key", "a: b\n", edit(finding.Rename, 1, 4, "c"), refused},
		{"no field", "a: b\n", edit(finding.Delete, 1, 1, "", "c"), refused},
		{"no entry", "a: b\n", edit(finding.Delete, 1, 4, ""), refused},
		{"no map", "a: b\n", edit(finding.Set, 1, 1, "c", "a", "d"), refused},
		{"no such text", "a: b\n", edit(finding.Replace, 1, 4, "c"), refused},
		{"a key twice", "a: b\nc: d\n", edit(finding.Rename, 1, 1, "c"), refused},
	} {
		t.Run(row.name, func(t *testing.T) {
			file, err := Parse("a.yaml", []byte(row.text))
			if err != nil {
				t.Fatal(err)
			}
			err = file.Apply(row.edit)
			if (err != nil) != (row.want == refused) || err != nil && file.Edited() {
				t.Fatalf("the error is %v, and edited is %t", err, file.Edited())
			}
			if got, _, _ := file.Bytes(); err == nil && string(got) != row.want {
				t.Errorf("got %q, want %q", got, row.want)
			}
		})
	}
}

func TestApplyMakesAllEditsOrNone(t *testing.T) {
	file, _ := Parse("a.yaml", []byte("a: b\n"))
	good := finding.Edit{Operation: finding.Set, Position: finding.Position{Line: 1, Column: 4}, Value: "c"}
	bad := finding.Edit{Operation: finding.Replace, Position: good.Position, Old: "b", Value: "d"}
	if err := file.Apply(good, bad); err == nil || file.Edited() {
		t.Errorf("the error is %v, and edited is %t", err, file.Edited())
	}
}
