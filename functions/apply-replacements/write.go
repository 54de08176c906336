package applyreplacements

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// A writer puts one value into the fields of one path.
type writer struct {
	*replacer
	options
	value *document.Node
	size  int
	// at is where the configuration has the path.
	at *document.Node
	// refused is set once a field was found, and could not take the value.
	refused bool
}

// write reports whether r has the field, and has taken the value.
func (w *writer) write(r *document.Resource, parts []part) (written bool) {
	into := walk{file: r.File, create: w.create, exact: w.old, visit: func(n *document.Node, rest []part) {
		switch {
		case !w.pass.Grow(0, nil):
		case rest != nil:
			written = w.writeInside(r, n, rest) || written
		default:
			written = w.set(r, n) || written
		}
	}}
	into.follow(r.Root, parts)
	return written
}

// writeInside follows a path into the YAML or JSON that a string holds.
func (w *writer) writeInside(r *document.Resource, n *document.Node, rest []part) bool {
	file, err := document.Parse("", []byte(n.Value))
	if err != nil || len(file.Roots) == 0 || !document.IsCollection(file.Roots[0]) {
		return false
	}
	inner := &document.Resource{File: file, Root: file.Roots[0]}
	draft := document.NewDraft([]*document.Resource{inner})
	written := w.write(draft.Of(inner), rest)
	draft.Commit()
	text, changed, err := file.Bytes()
	if changed && err == nil {
		r.File.Set(n, document.NewString(string(text)))
	}
	return written && err == nil
}

func (w *writer) set(r *document.Resource, n *document.Node) bool {
	var value *document.Node
	switch {
	case w.delimiter != "" && (document.IsCollection(n) || document.IsCollection(w.value)):
		w.refused = true
		return false
	case w.delimiter != "":
		value = w.typed(r, n, w.splice(document.Text(n)))
	case document.IsCollection(w.value):
		value = document.Copy(w.value)
	default:
		value = w.typed(r, n, w.value.Value)
	}
	w.fields++
	if !document.Equal(n, value) && w.pass.Grow(w.size, w.at) {
		r.File.Set(n, value)
	}
	return true
}

// typed gives text the type that the kind declares. Failing that a field keeps its own, and a
// new one gets the source's, as every field does in the old versions.
func (w *writer) typed(r *document.Resource, n *document.Node, text string) *document.Node {
	like := document.TypeOf(n)
	if w.old || like == document.Null || document.IsCollection(n) {
		like = document.TypeOf(w.value)
	}
	return w.pass.Index().Kinds().Scalar(r, n, text, like == document.String)
}

// splice puts the value among the parts of text. Where it stands already the text stays, so
// that a prefix, a suffix or a value with the delimiter in it does not grow with each render.
func (w *writer) splice(text string) string {
	parts, given := strings.Split(text, w.delimiter), strings.Split(w.value.Value, w.delimiter)
	standsAt := func(i int) bool {
		return i >= 0 && i+len(given) <= len(parts) && slices.Equal(parts[i:i+len(given)], given)
	}
	switch {
	case w.index < 0 && !standsAt(0):
		parts = slices.Insert(parts, 0, w.value.Value)
	case w.index >= len(parts) && !standsAt(len(parts)-len(given)):
		parts = append(parts, w.value.Value)
	case w.index >= 0 && w.index < len(parts) && !standsAt(w.index):
		parts[w.index] = w.value.Value
	}
	return strings.Join(parts, w.delimiter)
}
