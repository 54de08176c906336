package document

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// JSON is not quite YAML to the library: it refuses surrogate pairs, `\/`, long keys, some
// white space and some characters. So JSON is read here, into the nodes that the library would make.

// isJSON reports a valid JSON object or array.
func isJSON(text []byte) bool {
	start := bytes.TrimLeft(text, " \t\r\n")
	return len(start) > 0 && (start[0] == '{' || start[0] == '[') && json.Valid(text) && utf8.Valid(text)
}

// jsonTokenEnds holds the bytes that may follow a number, true, false or null.
const jsonTokenEnds = ",]} \t\r\n"

// A jsonReader goes through text that is known to be valid.
type jsonReader struct {
	text []byte
	// at is the offset of the next byte, which stands at line and column.
	at, line, column int
}

func decodeJSON(text []byte) *Node {
	r := jsonReader{text: text, line: 1, column: 1}
	return r.value()
}

// next passes white space, commas and colons, and returns the byte after them.
func (r *jsonReader) next() byte {
	for ; ; r.at++ {
		switch c := r.text[r.at]; {
		case c == '\n', c == '\r' && r.text[r.at+1] != '\n':
			r.line, r.column = r.line+1, 1
		case c <= ' ', c == ',', c == ':':
			r.column++
		default:
			return c
		}
	}
}

// take returns the next size bytes, which lie on one line.
func (r *jsonReader) take(size int) []byte {
	token := r.text[r.at : r.at+size]
	r.at += size
	r.column += utf8.RuneCount(token)
	return token
}

func (r *jsonReader) value() *Node {
	first := r.next()
	n := &Node{Kind: yaml.ScalarNode, Line: r.line, Column: r.column}
	switch first {
	case '{':
		n.Kind, n.Tag, n.Style, n.Content = yaml.MappingNode, "!!map", yaml.FlowStyle, r.entries('}')
	case '[':
		n.Kind, n.Tag, n.Style, n.Content = yaml.SequenceNode, "!!seq", yaml.FlowStyle, r.entries(']')
	case '"':
		n.Tag, n.Style, n.Value = stringTag, yaml.DoubleQuotedStyle, r.quoted()
	default:
		n.Value = string(r.take(bytes.IndexAny(r.text[r.at:], jsonTokenEnds)))
		n.Tag = n.ShortTag()
		if n.Tag == stringTag { // a number out of range
			n.Tag = "!!float"
		}
	}
	return n
}

func (r *jsonReader) entries(closing byte) []*Node {
	var content []*Node
	r.take(1)
	for r.next() != closing {
		content = append(content, r.value())
	}
	r.take(1)
	return content
}

func (r *jsonReader) quoted() string {
	token := r.take(quotedEnd(r.text, r.at) - r.at)
	if bytes.IndexByte(token, '\\') < 0 {
		return string(token[1 : len(token)-1])
	}
	var value string
	_ = json.Unmarshal(token, &value) // the text is valid
	return value
}

// keepJSON respells whatever edits have brought into a JSON file that only YAML can say.
func (f *File) keepJSON(n *Node, isKey bool) {
	if n.Kind == yaml.AliasNode || n.Kind == yaml.MappingNode && mergedInto(n) != nil {
		f.Set(n, Copy(n))
	}
	if n.Kind == yaml.ScalarNode && (n.Style != yaml.DoubleQuotedStyle || n.Tag != stringTag) {
		spelt := jsonScalar(n)
		if isKey {
			spelt = NewString(spelt.Value)
		}
		if !Equal(n, spelt) || TypeOf(n) != String && (n.Value != spelt.Value || n.Style != 0) {
			f.Set(n, spelt)
		}
	}
	for i, child := range n.Content {
		f.keepJSON(child, n.Kind == yaml.MappingNode && i%2 == 0)
	}
}

// jsonScalar returns n as JSON spells it. A number keeps the value that Kubernetes reads in it.
// A plain word such as `on` is a string, as it is to the function that wrote it and to kpt.
func jsonScalar(n *Node) *Node {
	switch n.ShortTag() {
	case nullTag:
		return NewPlain("null")
	case "!!bool":
		if value, _ := ParseBool(n.Value); value {
			return NewPlain("true")
		}
		return NewPlain("false")
	case "!!int", "!!float":
		if json.Valid([]byte(n.Value)) && !strings.ContainsAny(n.Value, `"[{`) {
			return NewPlain(n.Value)
		}
		var number any
		if n.Decode(&number) == nil {
			if text, err := json.Marshal(number); err == nil {
				return NewPlain(string(text))
			}
		}
	case "!!binary":
		var text string
		if n.Decode(&text) == nil {
			return NewString(asUnicode(text))
		}
	}
	return NewString(n.Value)
}

// asUnicode replaces each byte that is not UTF-8 by U+FFFD, as JSON does.
func asUnicode(text string) string { return string([]rune(text)) }

// EncodeJSON returns n on one line of JSON.
func EncodeJSON(n *Node) []byte {
	n = Copy(n)
	new(File).keepJSON(n, false)
	e := emitter{json: true, onlyJSON: true}
	return []byte(e.inline(n, true))
}
