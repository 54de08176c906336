package document

import (
	"regexp"
	"slices"
	"strconv"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Type is what Kubernetes, a YAML 1.1 reader, takes a node for.
type Type uint8

// The types of a node. A missing node is Null.
const (
	Null Type = iota
	String
	Boolean
	Integer
	Float
	List
	Map
)

const (
	nullTag   = "!!null"
	stringTag = "!!str"
	quoted    = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	block     = yaml.LiteralStyle | yaml.FoldedStyle
)

// String names the type for a message, with its article.
func (t Type) String() string {
	return [...]string{"null", "a string", "a boolean", "an integer", "a number", "a list", "a map"}[t]
}

// TypeOf returns the type of n, or of the node that it is an alias of.
func TypeOf(n *Node) Type {
	switch n = Resolve(n); {
	case n == nil:
		return Null
	case n.Kind == yaml.MappingNode:
		return Map
	case n.Kind == yaml.SequenceNode:
		return List
	}
	switch n.Tag {
	case nullTag:
		return Null
	case "!!bool":
		return Boolean
	case "!!int":
		return Integer
	case "!!float":
		return Float
	}
	if _, ok := ParseBool(n.Value); ok && n.Style == 0 {
		return Boolean
	}
	return String
}

// ParseBool reads the words that YAML 1.1 takes for a boolean.
func ParseBool(text string) (value, ok bool) {
	switch text {
	case "true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON":
		return true, true
	case "false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

// IsTrue reports whether n is a word that YAML 1.1 takes for true. n may be nil.
func IsTrue(n *Node) bool {
	value, _ := ParseBool(Text(n))
	return value
}

// IsCollection reports whether n is a list or a map.
func IsCollection(n *Node) bool {
	kind := TypeOf(n)
	return kind == List || kind == Map
}

// IsDecimal reports whether text is an integer that every YAML reader takes for the same one.
func IsDecimal(text string) bool {
	n, err := strconv.ParseInt(text, 10, 64)
	return err == nil && strconv.FormatInt(n, 10) == text
}

// NewPlain returns a scalar whose type follows from its text, as if written without quotes.
func NewPlain(text string) *Node {
	n := &Node{Kind: yaml.ScalarNode, Value: text}
	n.Tag = n.ShortTag()
	return n
}

// NewString returns a scalar that stays a string for every YAML reader.
func NewString(text string) *Node {
	n := &Node{Kind: yaml.ScalarNode, Tag: stringTag, Value: text}
	if ambiguous(text) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// NewList returns a list of the items.
func NewList(items ...*Node) *Node {
	return &Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: items}
}

// NewMap returns a map of keys and values, given in turn.
func NewMap(content ...*Node) *Node {
	return &Node{Kind: yaml.MappingNode, Tag: "!!map", Content: content}
}

// NewStrings returns a map of keys and strings, given in turn. Empty strings are left out.
func NewStrings(pairs ...string) *Node {
	m := NewMap()
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			Add(m, pair[0], NewString(pair[1]))
		}
	}
	return m
}

// Add appends a key to a new map, one that is not part of a file yet.
func Add(m *Node, key string, value *Node) { m.Content = append(m.Content, NewString(key), value) }

// numberOrDate matches what some YAML 1.1 reader takes for one, though Go's does not:
// base 60, numbers out of range, and loosely written times.
var numberOrDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[-+]?(?:0[xob][[:xdigit:]_]+|[\d_]+(?::[0-5]?\d)*(?:\.[\d_]*)?(?:[eE][-+]?\d+)?|\.[\d_]+)$` +
		`|\d{4}-\d\d?-\d\d?(?:$|[Tt \t]+\d\d?:))`)
})

// ambiguous reports whether text, written without quotes, may be read as something else than a string.
func ambiguous(text string) bool {
	plain := NewPlain(text)
	if plain.Tag != stringTag || TypeOf(plain) != String || text == "=" || text == "<<" {
		return true
	}
	return text[0] <= '9' && numberOrDate().MatchString(text)
}

// Copy returns the data of n as new nodes, free of positions, comments, aliases and merge keys.
func Copy(n *Node) *Node {
	n = Resolve(n)
	out := &Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value}
	content := n.Content
	if n.Kind == yaml.MappingNode {
		content = flattened(n)
	}
	if len(content) > 0 {
		out.Content = make([]*Node, len(content))
	}
	for i, child := range content {
		out.Content[i] = Copy(child)
	}
	return out
}

// ParseValue reads YAML text that holds at most one document, into new nodes. Empty text gives nil.
func ParseValue(text string) (*Node, bool) {
	f, err := Parse("", []byte(text))
	if err != nil || len(f.Roots) > 1 {
		return nil, false
	}
	if len(f.Roots) == 0 {
		return nil, true
	}
	return Copy(f.Roots[0]), true
}
