// Package wire holds what passes between the function and the process that runs its script.
package wire

import (
	"encoding/binary"
	"iter"
	"strings"
)

// A Value is encoded data: its [Kind], the length of its body in four bytes, and the body. So a
// reader can skip what it does not need, and equal data gives equal text.
type Value string

// A Kind says how to read a body.
type Kind byte

// The kinds. A scalar's body is its text in Go's spelling, and that of a list its entries. A map has keys and values in turn.
const (
	Null Kind = iota
	Boolean
	Integer
	Float
	String
	List
	Map
)

const headerSize = 5

// Kind returns the kind of v.
func (v Value) Kind() Kind { return Kind(v[0]) }

// Body returns the text of a scalar.
func (v Value) Body() string { return string(v[headerSize:]) }

// Cut returns the first of several values, and the rest.
func Cut(values string) (first Value, rest string) {
	end := headerSize + int(binary.LittleEndian.Uint32([]byte(values[1:headerSize])))
	return Value(values[:end]), values[end:]
}

// Items yields the entries of a list.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for rest := v.Body(); rest != ""; {
			var item Value
			if item, rest = Cut(rest); !yield(item) {
				return
			}
		}
	}
}

// Fields yields the keys and values of a map.
func (v Value) Fields() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		for rest := v.Body(); rest != ""; {
			var key, value Value
			key, rest = Cut(rest)
			if value, rest = Cut(rest); !yield(key, value) {
				return
			}
		}
	}
}

// Field returns the value under a key of a map, or "".
func (v Value) Field(name string) Value {
	for key, value := range v.Fields() {
		if key.Body() == name {
			return value
		}
	}
	return ""
}

// A Buffer collects values.
type Buffer []byte

// Scalar adds a scalar.
func (b *Buffer) Scalar(kind Kind, body string) {
	*b = append(binary.LittleEndian.AppendUint32(append(*b, byte(kind)), uint32(len(body))), body...)
}

// Open starts a list or a map. Add what it holds, and then pass the result to [Buffer.Close].
func (b *Buffer) Open(kind Kind) (start int) {
	b.Scalar(kind, "")
	return len(*b)
}

// Close ends a list or a map.
func (b *Buffer) Close(start int) {
	binary.LittleEndian.PutUint32((*b)[start-headerSize+1:], uint32(len(*b)-start))
}

// ListOf returns the list of all the values in the buffers.
func ListOf(parts []Buffer) Value {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	var list strings.Builder
	list.Grow(headerSize + size)
	list.Write(binary.LittleEndian.AppendUint32([]byte{byte(List)}, uint32(size)))
	for _, part := range parts {
		list.Write(part)
	}
	return Value(list.String())
}
