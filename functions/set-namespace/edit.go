package setnamespace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kpt/marker"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
)

type editor struct {
	pass *function.Pass
	// markerLines holds, in order, the lines of each file that have a setter's marker.
	markerLines map[*document.File][]int
}

// A rewrite is the text that a string with references must have.
type rewrite struct {
	resource *document.Resource
	node     *document.Node
	text     string
	// heir is the map that has node through a merge key, or nil.
	heir *document.Node
}

func (e *editor) apply(objects []object, moves *moves) {
	var direct, aliases []rewrite
	for _, o := range objects {
		for _, w := range rewrites(o.Resource, moves) {
			if w.heir == nil && document.Resolve(w.node) == w.node {
				direct = append(direct, w)
			} else {
				aliases = append(aliases, w)
			}
		}
	}
	// An alias or a merged key changes with its anchor. Going last, it is spelt out only where that leaves it wrong.
	for _, batch := range [][]rewrite{direct, aliases} {
		for _, w := range batch {
			if w.heir == nil {
				e.set(w.resource, w.node, w.text)
			} else if !holds(document.Get(w.heir, "namespace"), w.text) {
				w.resource.File.Put(w.heir, "namespace", document.NewString(w.text))
			}
		}
		for _, o := range objects {
			e.move(o)
		}
	}
}

// rewrites returns the text of each string that holds references, changed or not.
func rewrites(r *document.Resource, moves *moves) []rewrite {
	references := slices.DeleteFunc(index.Find(r), func(ref index.Reference) bool { return ref.Node == nil })
	slices.SortStableFunc(references, func(a, b index.Reference) int { return cmp.Compare(a.Start, b.Start) })
	var all []rewrite
	var nodes []*document.Node
	inNode := map[*document.Node][]index.Reference{}
	for _, ref := range references {
		if heir := document.Resolve(ref.Holder); heir != nil && !slices.Contains(heir.Content, ref.Node) {
			all = append(all, rewrite{r, ref.Node, moves.rewritten(document.Text(ref.Node), ref), heir})
			continue
		}
		if inNode[ref.Node] == nil {
			nodes = append(nodes, ref.Node)
		}
		inNode[ref.Node] = append(inNode[ref.Node], ref)
	}
	for _, n := range nodes {
		all = append(all, rewrite{r, n, moves.rewritten(document.Text(n), inNode[n]...), nil})
	}
	return all
}

// rewritten returns text with the namespace of each reference that follows replaced. They are in order.
func (m *moves) rewritten(text string, references ...index.Reference) string {
	var out strings.Builder
	done := 0
	for _, ref := range references {
		if ref.Start >= done && m.follows(ref.Target) {
			out.WriteString(text[done:ref.Start] + m.to)
			done = ref.End
		}
	}
	return out.String() + text[done:]
}

func (e *editor) move(o object) {
	if o.from.Name != o.to.Name {
		e.put(o.Resource, o.to.Name, "metadata", "name")
		if document.Get(o.Root, "metadata", "labels", index.NameLabel) != nil {
			e.put(o.Resource, o.to.Name, "metadata", "labels", index.NameLabel)
		}
	} else if o.to.Namespace != "" {
		e.put(o.Resource, o.to.Namespace, "metadata", "namespace")
	}
}

func holds(n *document.Node, text string) bool {
	return document.TypeOf(n) == document.String && document.Text(n) == text
}

// put sets the string under keys, and adds it if need be.
func (e *editor) put(r *document.Resource, text string, keys ...string) {
	if holds(document.Get(r.Root, keys...), text) {
		return
	}
	last := len(keys) - 1
	parent := r.File.EnsureMap(r.Root, keys[:last]...)
	if parent == nil {
		return // reported as metadata of the wrong shape
	}
	if n := r.File.Own(parent, keys[last]); n != nil {
		e.set(r, n, text)
	} else {
		r.File.PutAfter(parent, "name", keys[last], document.NewString(text))
	}
}

func (e *editor) set(r *document.Resource, n *document.Node, text string) {
	if holds(n, text) {
		return
	}
	lines, known := e.markerLines[r.File]
	if !known {
		lines = marker.Lines(r.File)
		e.markerLines[r.File] = lines
	}
	if next, _ := slices.BinarySearch(lines, r.Root.Line); next < len(lines) && n.Line > 0 && setterOwns(r, n) {
		e.pass.Report(r, n, ruleSetter.New("%s of %s is overwritten, though a setter owns it", r.FieldPath(n), r).
			WithHint("remove the marker, or give the setter the same namespace"))
	}
	r.File.Set(n, document.NewString(text))
}

// setterOwns reports whether a parsed field, or a list or map around it, has a marker.
func setterOwns(r *document.Resource, field *document.Node) bool {
	for key, n := range r.File.Lineage(r.Root, field) {
		if key == nil && n != field {
			continue
		}
		if _, line := marker.On(r.File, key, n); line > 0 {
			return true
		}
	}
	return false
}
