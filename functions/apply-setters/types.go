package applysetters

import (
	"slices"
	"strconv"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// typed returns value in the type of the field, or else a finding that names the setters.
func (f *field) typed(value *document.Node, setters []string) (*document.Node, finding.Finding) {
	if f.line != nil && !f.line.admits(value) {
		return nil, ruleType.New("the value of %s cannot stand in a line of %s without changing its meaning", finding.Quoted(setters, "and"), f).
			WithHint("put the marker after the block's `|`, and give the whole text as the value")
	}
	if want := wanted(value, f.schema, document.Resolve(f.node), true); want == document.List || want == document.Map {
		value = f.pattern.collection(value)
	}
	out, want := convert(value, f.schema, document.Resolve(f.node), true)
	if out != nil {
		return f.withPlainNumbers(out, setters)
	}
	if outer := wanted(value, f.schema, document.Resolve(f.node), true); outer == document.TypeOf(asCollection(value)) && document.IsCollection(asCollection(value)) {
		return nil, ruleType.New("an entry of %s needs %s, and setter %s gives it another type", f, want, finding.Quoted(setters, "with")).
			WithHint("correct the value of %s", finding.Quoted(setters, "or"))
	}
	fault := ruleType.New("%s needs %s, and the value of setter %s is not one", f, want, finding.Quoted(setters, "with"))
	switch {
	case want == document.List:
		fault.Hint = "write it as [a, b], or as a YAML list"
	case f.schema.Type() == kinds.Any && want != document.Map && !document.IsCollection(value):
		fault.Hint = "the type is taken from the field's present value; put that in quotes if the field is a string"
	default:
		fault.Hint = "correct the value of " + finding.Quoted(setters, "or")
	}
	return nil, fault
}

// asCollection returns the list or map that value is or spells, and else value itself.
func asCollection(value *document.Node) *document.Node {
	if !document.IsCollection(value) {
		if parsed, ok := document.ParseValue(value.Value); ok && document.IsCollection(parsed) {
			return parsed
		}
	}
	return value
}

// collection is [asCollection], which parses a value once for all the fields that have the pattern.
func (p *pattern) collection(value *document.Node) *document.Node {
	if p.given != value {
		p.given, p.parsed = value, asCollection(value)
	}
	return p.parsed
}

// convert returns value as new nodes of the type that the schema gives, or else that the
// present value has. Failing that it returns nil and the type. top is false inside a list or map.
func convert(value *document.Node, schema *kinds.Schema, present *document.Node, top bool) (*document.Node, document.Type) {
	want := wanted(value, schema, present, top)
	if want == document.List || want == document.Map {
		return convertCollection(value, schema, present, want)
	}
	if document.IsCollection(value) {
		return nil, want
	}
	plain := document.NewPlain(strings.TrimSpace(value.Value))
	switch kind := document.TypeOf(plain); {
	case want == document.Null:
		return document.Copy(value), want
	case want == document.String:
		return document.NewString(value.Value), want
	case want == document.Boolean && kind == want:
		truth, _ := document.ParseBool(plain.Value)
		return document.NewPlain(strconv.FormatBool(truth)), want
	case kind == want, kind == document.Integer && want == document.Float:
		return plain, want
	}
	return nil, want
}

// wanted returns the type to write. Null means the value as it was given.
func wanted(value *document.Node, schema *kinds.Schema, present *document.Node, top bool) document.Type {
	stands, given, spelt := document.TypeOf(present), document.TypeOf(value), document.TypeOf(document.NewPlain(value.Value))
	if !top && given == document.Null {
		return document.Null
	}
	// A list in a string's place is not bound for a cluster, as in a subpackage's own setter values.
	if kind := schema.Type(); kind != kinds.Any && (kind != kinds.String || !top || !document.IsCollection(present)) {
		return kind.ToWrite(value.Value, present)
	}
	switch {
	case !top && (document.IsCollection(value) || stands != document.String):
		return given
	case stands == document.Integer && spelt == document.Float:
		return document.Float // without a schema, 1 may be a number that happens to be whole
	case stands != document.Null:
		return stands
	case document.IsCollection(value), given == document.Integer && document.IsDecimal(value.Value), given == document.Boolean && isTrueOrFalse(value.Value):
		return given
	}
	// A blank field of an unknown kind takes text that is plainly a list or a map as one.
	if text := strings.TrimSpace(value.Value); strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		if parsed, ok := document.ParseValue(text); ok {
			return document.TypeOf(parsed)
		}
	}
	return document.String
}

func isTrueOrFalse(text string) bool { return text == "true" || text == "false" }

func convertCollection(value *document.Node, schema *kinds.Schema, present *document.Node, want document.Type) (*document.Node, document.Type) {
	if !document.IsCollection(value) {
		parsed, ok := document.ParseValue(value.Value)
		if !ok {
			return nil, want
		}
		value = parsed
	}
	if kind := document.TypeOf(value); kind != want && kind != document.Null {
		return nil, want
	}
	if want == document.Map {
		out := document.NewMap()
		for key, entry := range document.Fields(value) {
			converted, inner := convert(entry, schema.Field(key.Value), nil, false)
			if converted == nil {
				return nil, inner
			}
			document.Add(out, key.Value, converted)
		}
		return out, want
	}
	// Where all entries are strings now, the new ones are too.
	var sample *document.Node
	notString := func(n *document.Node) bool { return document.TypeOf(n) != document.String }
	if items := document.Items(present); len(items) > 0 && !slices.ContainsFunc(items, notString) {
		sample = document.Resolve(items[0])
	}
	out := document.NewList()
	for _, entry := range document.Items(value) {
		converted, inner := convert(entry, schema.Elem(), sample, false)
		if converted == nil {
			return nil, inner
		}
		out.Content = append(out.Content, converted)
	}
	return out, want
}
