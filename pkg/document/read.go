package document

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Node is the node type that kyaml wraps. A node made by an edit has Line 0.
type Node = yaml.Node

// Resolve returns the node that an alias stands for, and any other node, or nil, as it is.
func Resolve(n *Node) *Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Get follows keys down from n, and returns nil where one is missing. It never returns an alias.
func Get(n *Node, keys ...string) *Node {
	for _, key := range keys {
		_, n = Entry(n, key)
	}
	return Resolve(n)
}

// Entry returns a map's key and value as they are written, so the value may be an alias.
// Both are nil if m is no map or lacks the key. Of two equal keys the last counts, as in Kubernetes.
func Entry(m *Node, name string) (key, value *Node) {
	m = Resolve(m)
	if m == nil || m.Kind != yaml.MappingNode {
		return nil, nil
	}
	if i := indexOf(m, name); i >= 0 {
		return m.Content[i], m.Content[i+1]
	}
	for _, merged := range mergedInto(m) {
		key, value = Entry(merged, name)
		if key != nil {
			return key, value
		}
	}
	return nil, nil
}

// EntryFold is [Entry] for readers that ignore letter case in keys, as Go's JSON decoder does.
func EntryFold(m *Node, name string) (key, value *Node) {
	for k, v := range Fields(m) {
		if strings.EqualFold(k.Value, name) {
			key, value = k, v
		}
	}
	return key, value
}

// GetFold is [Get] for one key in any letter case.
func GetFold(m *Node, name string) *Node {
	_, value := EntryFold(m, name)
	return Resolve(value)
}

// indexOf returns where in m.Content the map's own key of that name is, or -1.
func indexOf(m *Node, name string) int {
	for i := len(m.Content) - 2; i >= 0; i -= 2 {
		if key := m.Content[i]; Resolve(key).Value == name && !isMerge(key) {
			return i
		}
	}
	return -1
}

func isMerge(key *Node) bool { return key.Value == "<<" && key.Tag == "!!merge" }

// mergedInto lists the maps that m takes keys from, the strongest first.
func mergedInto(m *Node) []*Node {
	var maps []*Node
	for i := len(m.Content) - 2; i >= 0; i -= 2 {
		if !isMerge(m.Content[i]) {
			continue
		}
		if value := Resolve(m.Content[i+1]); value.Kind == yaml.SequenceNode {
			maps = append(maps, value.Content...)
		} else {
			maps = append(maps, value)
		}
	}
	return maps
}

// Text returns the scalar under keys as it is spelt, or "" for null and for anything else.
func Text(n *Node, keys ...string) string {
	n = Get(n, keys...)
	if n == nil || n.Kind != yaml.ScalarNode || n.Tag == nullTag {
		return ""
	}
	return n.Value
}

// Items returns the entries of the list under keys, or nil. The caller must not change the slice.
func Items(n *Node, keys ...string) []*Node {
	n = Get(n, keys...)
	if n == nil || n.Kind != yaml.SequenceNode {
		return nil
	}
	return n.Content
}

// Fields yields each key of a map once, with the value that [Entry] would give.
func Fields(m *Node) iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		content := flattened(Resolve(m))
		for i := 0; i < len(content); i += 2 {
			if !yield(Resolve(content[i]), content[i+1]) {
				return
			}
		}
	}
}

// flattened returns a map's keys and values in turn, with merges done and repeats dropped.
func flattened(m *Node) []*Node {
	if m == nil || m.Kind != yaml.MappingNode {
		return nil
	}
	merged := mergedInto(m)
	if merged == nil && repeatedKeys(m) == nil {
		return m.Content
	}
	var content []*Node
	at := map[string]int{}
	add := func(entries []*Node, override bool) {
		for entry := range slices.Chunk(entries, 2) {
			name := Resolve(entry[0]).Value
			if i, seen := at[name]; seen && override {
				copy(content[i:], entry)
			} else if !seen && !isMerge(entry[0]) {
				at[name] = len(content)
				content = append(content, entry...)
			}
		}
	}
	add(m.Content, true)
	for _, other := range merged {
		add(flattened(Resolve(other)), false)
	}
	return content
}

// repeatedKeys returns the keys of a map that repeat an earlier one.
func repeatedKeys(m *Node) []*Node {
	const fewKeys = 16 // up to here, comparing all pairs beats hashing
	var repeated []*Node
	var seen map[string]bool
	if len(m.Content) > 2*fewKeys {
		seen = make(map[string]bool, len(m.Content)/2)
	}
	for i := 0; i < len(m.Content); i += 2 {
		key, again := m.Content[i], false
		if key.Kind != yaml.ScalarNode || isMerge(key) {
			continue
		}
		if seen != nil {
			again, seen[key.Value] = seen[key.Value], true
		}
		for j := 0; seen == nil && j < i && !again; j += 2 {
			again = m.Content[j].Value == key.Value
		}
		if again {
			repeated = append(repeated, key)
		}
	}
	return repeated
}

// Equal reports whether two nodes hold the same data for Kubernetes, whatever their style,
// key order, aliases and comments. Numbers are compared as they are spelt.
func Equal(a, b *Node) bool {
	a, b = Resolve(a), Resolve(b)
	switch kind := TypeOf(a); {
	case a == b:
		return true
	case kind != TypeOf(b):
		return false
	case kind == List:
		return slices.EqualFunc(a.Content, b.Content, Equal)
	case kind == Map:
		return equalFields(flattened(a), flattened(b))
	default:
		return kind == Null || a.Value == b.Value
	}
}

func equalFields(a, b []*Node) bool {
	if len(a) != len(b) {
		return false
	}
	for len(a) > 0 && Resolve(a[0]).Value == Resolve(b[0]).Value {
		if !Equal(a[1], b[1]) {
			return false
		}
		a, b = a[2:], b[2:]
	}
	values := make(map[string]*Node, len(b)/2)
	for entry := range slices.Chunk(b, 2) {
		values[Resolve(entry[0]).Value] = entry[1]
	}
	for entry := range slices.Chunk(a, 2) {
		if value, ok := values[Resolve(entry[0]).Value]; !ok || !Equal(entry[1], value) {
			return false
		}
	}
	return true
}

// Walk calls visit on n and then on everything written inside it, keys included, in the order
// of the text. It does not enter what an alias stands for.
func Walk(n *Node, visit func(*Node)) {
	visit(n)
	for _, child := range n.Content {
		Walk(child, visit)
	}
}

// Nodes is [Walk] as a sequence, for a caller that may stop early.
func Nodes(n *Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		more := true
		Walk(n, func(n *Node) { more = more && yield(n) })
	}
}
