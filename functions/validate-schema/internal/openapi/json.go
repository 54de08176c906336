package openapi

import (
	"path"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// ReadJSON returns the JSON schema in a file. open gives the content of that file, and of those
// that it refers to, or nil. A $ref that leads nowhere, or back to itself, allows any value.
func ReadJSON(name string, open func(name string) *document.Node) *Schema {
	file := &jsonFile{name: name, open: open, targets: map[*document.Node]*Schema{}}
	return reader{json: file}.read(open(name))
}

// A jsonFile is the file that a JSON schema stands in.
type jsonFile struct {
	name string
	open func(name string) *document.Node
	// targets holds what each $ref of any file has led to.
	targets map[*document.Node]*Schema
}

// follow returns the schema that n refers to, or nil if it is no $ref.
func (f *jsonFile) follow(n *document.Node) *Schema {
	if f == nil {
		return nil
	}
	ref := document.Text(n, "$ref")
	if wrapped := document.Items(n, "allOf"); len(wrapped) == 1 && document.Get(n, "properties") == nil && ref == "" {
		ref = document.Text(wrapped[0], "$ref") // OpenAPI's way to describe a $ref
	}
	if ref == "" {
		return nil
	}
	other, pointer, _ := strings.Cut(ref, "#")
	file := *f
	if other != "" {
		// Published schemas name their _definitions.json by its address, and have it beside them.
		if strings.Contains(other, "://") {
			other = path.Base(other)
		}
		file.name = path.Join(path.Dir(f.name), other)
	}
	target := f.open(file.name)
	for _, key := range strings.Split(pointer, "/")[1:] {
		target = document.Get(target, strings.NewReplacer("~1", "/", "~0", "~").Replace(key))
	}
	if f.targets[target] == nil {
		f.targets[target] = reader{json: &file}.read(nil)
		f.targets[target] = reader{json: &file}.read(target)
	}
	return f.targets[target]
}

// openUnlessClosed keeps the server's pruning from a JSON schema that does not forbid further fields.
func (s *Schema) openUnlessClosed() {
	extra := document.Get(s.node, "additionalProperties")
	closed := document.TypeOf(extra) == document.Boolean && !document.IsTrue(extra) && document.Get(s.node, "patternProperties") == nil
	if !closed && s.values == nil && s.items == nil && (len(s.types) != 1 || s.types[0] == kinds.Object || s.types[0] == kinds.Array) {
		s.structural.XPreserveUnknownFields = true
	}
	// The usual converter writes int-or-string as a oneOf, which says the same with worse messages.
	if s.structural.XIntOrString && s.structural.ValueValidation != nil {
		s.structural.ValueValidation.OneOf = nil
	}
}
