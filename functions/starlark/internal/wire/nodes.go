package wire

import (
	"math/big"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// Node adds the data of n.
func (b *Buffer) Node(n *document.Node) {
	switch n = document.Resolve(n); n.Kind {
	case yaml.MappingNode:
		start := b.Open(Map)
		for key, value := range document.Fields(n) {
			b.Node(key)
			b.Node(value)
		}
		b.Close(start)
	case yaml.SequenceNode:
		start := b.Open(List)
		for _, item := range n.Content {
			b.Node(item)
		}
		b.Close(start)
	default:
		b.Scalar(scalarOf(n))
	}
}

// scalarOf reads a scalar as the catalog does, for which `yes` and `on` are strings.
func scalarOf(n *document.Node) (Kind, string) {
	switch n.Tag {
	case "!!null":
		return Null, ""
	case "!!bool":
		truth, _ := document.ParseBool(n.Value)
		return Boolean, strconv.FormatBool(truth)
	case "!!int":
		if document.IsDecimal(n.Value) {
			return Integer, n.Value
		}
		if number, ok := new(big.Int).SetString(strings.ReplaceAll(n.Value, "_", ""), 0); ok {
			return Integer, number.String()
		}
	case "!!float":
		var number float64
		if n.Decode(&number) == nil {
			return Float, FormatFloat(number)
		}
	}
	return String, n.Value
}

// FormatFloat returns the body of a float. A whole one has no point, so that 6 / 2 can count replicas.
func FormatFloat(number float64) string {
	if -1e15 < number && number < 1e15 && number == float64(int64(number)) {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strconv.FormatFloat(number, 'g', -1, 64)
}

// Node returns the data of v. was is the node that it was made from, or nil. Wherever the data
// is still the same the result has the nodes of that, so 0644 and `yes` keep their spelling.
func (v Value) Node(was *document.Node) *document.Node {
	was = document.Resolve(was)
	switch v.Kind() {
	case Map:
		return v.mapNode(was)
	case List:
		return v.listNode(was)
	}
	if v.isScalar(was) {
		return was
	}
	switch body := v.Body(); {
	case v.Kind() == String:
		return document.NewString(body)
	case v.Kind() == Null:
		return document.NewPlain("null")
	case strings.HasSuffix(body, "Inf"), body == "NaN":
		return document.NewPlain(strings.NewReplacer("+", "", "Inf", ".inf", "NaN", ".nan").Replace(body))
	default:
		return document.NewPlain(body)
	}
}

func (v Value) isScalar(n *document.Node) bool {
	if n == nil || n.Kind != yaml.ScalarNode {
		return false
	}
	kind, body := scalarOf(n)
	return kind == v.Kind() && body == v.Body()
}

// is reports whether v was made from n, and has not changed since.
func (v Value) is(n *document.Node) bool {
	switch n = document.Resolve(n); {
	case n == nil:
		return false
	case v.Kind() == Map && n.Kind == yaml.MappingNode, v.Kind() == List && n.Kind == yaml.SequenceNode:
		i := 0
		for item := range v.Items() {
			if i == len(n.Content) || !item.is(n.Content[i]) {
				return false
			}
			i++
		}
		return i == len(n.Content)
	}
	return v.isScalar(n)
}

func (v Value) mapNode(was *document.Node) *document.Node {
	if v.is(was) {
		return was
	}
	const fewKeys = 16 // up to here, a search beats hashing
	entry := func(name string) (key, value *document.Node) { return document.Entry(was, name) }
	if was != nil && len(was.Content) > 2*fewKeys {
		entries := map[string][2]*document.Node{}
		for key, value := range document.Fields(was) {
			entries[key.Value] = [2]*document.Node{key, value}
		}
		entry = func(name string) (key, value *document.Node) { return entries[name][0], entries[name][1] }
	}
	m := document.NewMap()
	for key, value := range v.Fields() {
		oldKey, old := entry(key.Body())
		m.Content = append(m.Content, key.Node(oldKey), value.Node(old))
	}
	return m
}

// listNode takes each entry for the old one with its data, or else with its name, or else for the one that is next.
func (v Value) listNode(was *document.Node) *document.Node {
	if v.is(was) {
		return was
	}
	old := document.Items(was)
	byData, byName := map[Value]int{}, map[string]int{}
	var encoded Buffer
	for i, item := range old {
		encoded = encoded[:0]
		encoded.Node(item)
		byData[Value(encoded)], byName[document.Text(item, "name")] = i, i
	}
	delete(byName, "")
	list, next := document.NewList(), 0
	for item := range v.Items() {
		at, found := byData[item]
		if !found {
			at, found = byName[item.name()]
		}
		if !found || next < len(old) && item.is(old[next]) {
			at = next
		}
		var base *document.Node
		if next = at + 1; at < len(old) {
			base = old[at]
		}
		// A copy, since an old entry may serve for several new ones, and be edited for one of them.
		list.Content = append(list.Content, document.Copy(item.Node(base)))
	}
	return list
}

func (v Value) name() string {
	if v.Kind() != Map || v.Field("name") == "" {
		return ""
	}
	return v.Field("name").Body()
}

// With returns a map with the data of n in place of the value under a key.
func (v Value) With(name string, n *document.Node) Value {
	b := make(Buffer, 0, len(v))
	start := b.Open(Map)
	for key, value := range v.Fields() {
		if b = append(b, key...); key.Body() == name {
			b.Node(n)
		} else {
			b = append(b, value...)
		}
	}
	b.Close(start)
	return Value(b)
}
