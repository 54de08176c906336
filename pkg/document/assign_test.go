package document

import (
	"math/rand/v2"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"
)

// requireAssigned gives each root of the text its value, and returns the new text.
func requireAssigned(t *testing.T, text string, values ...*Node) string {
	t.Helper()
	f := parse(t, text)
	for i, root := range f.Roots {
		f.Assign(root, values[i])
	}
	out := spliced(t, f)
	if again, err := Parse("out.yaml", []byte(out)); err != nil || !slices.EqualFunc(again.Roots, values, Equal) {
		t.Fatalf("the output is not the value (%v)\n--- in\n%s--- value\n%s--- out\n%s", err, text, Encode(NewList(values...)), out)
	}
	return out
}

func TestAssignParsesToTheValue(t *testing.T) {
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 2))
		in := randomDocument(r)
		other := &File{}
		for _, root := range parse(t, in).Roots {
			other.Roots = append(other.Roots, Copy(root))
		}
		if out := requireAssigned(t, in, other.Roots...); out != in {
			t.Fatalf("seed %d: equal data changed the text\n--- in\n%s--- out\n%s", seed, in, out)
		}
		for range 1 + r.IntN(4) {
			randomEdit(r, other, map[int]bool{})
		}
		// A function may return keys in any order, and may sort lists.
		for _, root := range other.Roots {
			Walk(root, func(n *Node) {
				if n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode && r.IntN(3) == 0 {
					entries := slices.Collect(slices.Chunk(n.Content, stride(n.Kind)))
					r.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
					n.Content = slices.Concat(entries...)
				}
			})
		}
		requireAssigned(t, in, other.Roots...)
	}
}

func TestAssignKeepsWhatStillHolds(t *testing.T) {
	for name, c := range map[string]struct{ in, value, want string }{
		"alias follows":        {"b: &x 1\na: *x\n", "{a: 2, b: 2}", "b: &x 2\na: *x\n"},
		"alias stays behind":   {"b: &x 1\na: *x\n", "{a: 1, b: 2}", "b: &x 2\na: 1\n"},
		"merge is overridden":  {"b: &x {k: 1}\na:\n  <<: *x\n", "{a: {k: 1}, b: {k: 2}}", "b: &x {k: 2}\na:\n  <<: *x\n  k: 1\n"},
		"list grows":           {"a:\n- 'x' # one\n- y1 # two\n", "{a: [w, x, y1]}", "a:\n- w\n- 'x' # one\n- y1 # two\n"},
		"list shrinks":         {"a:\n- 'x' # one\n- y1 # two\n", "{a: [y1]}", "a:\n- y1 # two\n"},
		"named entry changes":  {"a:\n- name: p # one\n  v: 1 # two\n", "{a: [{name: q}, {v: 2, name: p}]}", "a:\n- {name: q}\n- name: p # one\n  v: 2 # two\n"},
		"all entries change":   {"a:\n- p # one\n- q # two\n", "{a: [r, s]}", "a:\n- r # one\n- s # two\n"},
		"entries change place": {"a:\n- p # one\n- q # two\n", "{a: [q, p]}", "a:\n- q # two\n- p # one\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if out := requireAssigned(t, c.in, Copy(parse(t, c.value).Roots[0])); out != c.want {
				t.Errorf("got:\n%swant:\n%s", out, c.want)
			}
		})
	}
}
