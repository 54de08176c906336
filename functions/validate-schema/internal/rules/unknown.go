package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A level is a place in the object with the schema that holds there. Its node may be nil.
type level struct {
	node   *document.Node
	schema *kinds.Schema
	// name is the key that leads to it, or several with dots.
	name string
}

// Unknown reports a key that the schema lacks. It offers the nearest field, or the level that has the key.
func (o *Object) Unknown(key *document.Node) {
	if o.IsEnvelope(key) {
		return
	}
	f := FieldUnknown.New("%s has the unknown field %s, which the API server rejects or drops", o, o.Field(key))
	if o.flooded() {
		o.Report(key, f)
		return
	}
	levels := o.levelsAbove(key)
	here, name := levels[len(levels)-1], key.Value
	if o.Kind() == "Secret" && len(levels) == 1 {
		f.Subject = name // the value may be one that slipped out of data
	}
	absent := slices.DeleteFunc(here.schema.Fields(), func(field string) bool { return document.Get(here.node, field) != nil })
	near := finding.Nearest(name, absent)
	home, misplaced := homeOf(name, levels)
	slipped := mapBeside(key, here)
	switch {
	case near != "" && (!misplaced || strings.EqualFold(near, name)):
		f = f.WithHint("did you mean %q?", near).WithGuess(o.RenameEdit(key, near))
		o.mean(here.node, near)
	case misplaced:
		f = f.WithHint("it belongs under %s", home.name)
		first, _, _ := strings.Cut(home.name, ".")
		o.mean(here.node, first)
		o.mean(home.node, name)
	case slipped != "":
		f = f.WithHint("if it is an entry of %s, indent it under that key; otherwise remove it", slipped)
		o.mean(here.node, slipped)
	default:
		f = f.WithHint("remove it, or check its indentation")
	}
	o.Report(key, f)
}

// Meant reports whether an unknown key was probably meant to be a field that the map holder lacks.
func (o *Object) Meant(holder *document.Node, name string) bool {
	return o.meant[field{document.Resolve(holder), name}]
}

// HasStrayKey reports whether a key of the map has a finding, or is a placeholder.
func (o *Object) HasStrayKey(holder *document.Node) bool {
	for key := range document.Fields(holder) {
		if o.Faulty(key) {
			return true
		}
	}
	return o.hasPlaceholderKey(holder)
}

// mapBeside returns the field of a level that takes any key, and that a single value may have slipped out of, or "".
func mapBeside(key *document.Node, l level) string {
	if t := document.TypeOf(document.Get(l.node, key.Value)); t == document.Map || t == document.List {
		return ""
	}
	takesValues := func(name string) bool {
		entry := l.schema.Field(name).Field("any key")
		return entry.Type() == kinds.String || entry.Type() == kinds.Quantity
	}
	found := ""
	for other := range document.Fields(l.node) {
		if other == key && found != "" {
			break
		}
		if takesValues(other.Value) {
			found = other.Value
		}
	}
	if found == "" && takesValues("matchLabels") {
		return "matchLabels"
	}
	return found
}

func (o *Object) mean(holder *document.Node, name string) {
	if o.meant == nil {
		o.meant = map[field]bool{}
	}
	o.meant[field{document.Resolve(holder), name}] = true
}

// levelsAbove returns the maps from the top of the object down to the one that holds key.
func (o *Object) levelsAbove(key *document.Node) []level {
	at := level{o.Root, o.Schema, "the top level"}
	levels := []level{at}
	path := o.pathOf(key)
	for _, segment := range path[:max(len(path)-1, 0)] {
		if segment.InList {
			at = level{segment.In(at.node), at.schema.Elem(), at.name}
		} else {
			at = level{segment.In(at.node), at.schema.Field(segment.Key), segment.Key}
		}
		if document.TypeOf(at.node) == document.Map {
			levels = append(levels, at)
		}
	}
	return levels
}

// homeOf finds the nearest level that has a field: just below the last of levels, above it, or further below.
func homeOf(name string, levels []level) (home level, ok bool) {
	here := levels[len(levels)-1]
	children := below(level{here.node, here.schema, ""})
	above := slices.Clone(levels[:len(levels)-1])
	slices.Reverse(above)
	candidates := slices.Concat(children, above)
	for _, child := range children {
		candidates = append(candidates, below(child)...)
	}
	// A level that the user wrote is likelier than one that only the schema has.
	for _, written := range []bool{true, false} {
		for _, c := range candidates {
			if (c.node != nil) == written && c.schema.Declares(name) && document.Get(c.node, name) == nil {
				return c, true
			}
		}
	}
	return level{}, false
}

// below returns the maps one level down. A list stands for its entries.
func below(l level) []level {
	var levels []level
	for _, name := range l.schema.Fields() {
		schema, nodes := l.schema.Field(name), []*document.Node{document.Get(l.node, name)}
		if items := document.Items(nodes[0]); len(items) > 0 {
			nodes = items
		}
		for _, n := range nodes {
			if name != "status" {
				levels = append(levels, level{n, cmp.Or(schema.Elem(), schema), strings.TrimPrefix(l.name+"."+name, ".")})
			}
		}
	}
	return levels
}
