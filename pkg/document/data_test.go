package document

import (
	"reflect"
	"testing"
)

func TestDataHasKubernetesTypes(t *testing.T) {
	file, err := Parse("a.yaml", []byte("base: &b {a: no, b: 'no'}\nmerged: {<<: *b, b: ~}\nlist: [0644, 1_000, 1.0, 1.5, 1e3, .inf, 2027-01-02]\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]any{
		"base":   map[string]any{"a": false, "b": "no"},
		"merged": map[string]any{"a": false, "b": nil},
		"list":   []any{int64(420), int64(1000), int64(1), 1.5, int64(1000), ".inf", "2027-01-02"},
	}
	if got := Data(file.Roots[0]); !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}
