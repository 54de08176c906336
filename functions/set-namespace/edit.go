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

// An editor works on a draft, so that what shares an anchor with a namespace keeps its value.
type editor struct {
	pass  *function.Pass
	draft *document.Draft
	// markerLines holds, in order, the lines of each file that have a setter's marker.
	markerLines map[*document.File][]int
}

// followReferences rewrites each string of r that names something which moves.
func (e *editor) followReferences(r *document.Resource, moves *moves) {
	references := slices.DeleteFunc(index.Find(e.draft.Of(r)), func(ref index.Reference) bool {
		return ref.Node == nil || !moves.follows(ref.Target)
	})
	slices.SortStableFunc(references, func(a, b index.Reference) int { return cmp.Compare(a.Start, b.Start) })
	inNode := map[*document.Node][]index.Reference{}
	for _, ref := range references {
		inNode[ref.Node] = append(inNode[ref.Node], ref)
	}
	for n, inside := range inNode {
		e.set(r, n, rewritten(document.Text(n), inside, moves.to))
	}
}

// rewritten returns text with another namespace in each of its references, which are in order.
func rewritten(text string, references []index.Reference, namespace string) string {
	var out strings.Builder
	done := 0
	for _, ref := range references {
		if ref.Start >= done {
			out.WriteString(text[done:ref.Start] + namespace)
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
	draft := e.draft.Of(r)
	if n := document.Get(draft.Root, keys...); n != nil {
		e.set(r, n, text)
		return
	}
	last := len(keys) - 1
	// Where there is no map, the metadata is reported as being of the wrong shape.
	if parent := draft.File.EnsureMap(draft.Root, keys[:last]...); parent != nil {
		draft.File.PutAfter(parent, "name", keys[last], document.NewString(text))
	}
}

// set gives text to a node in the draft of r.
func (e *editor) set(r *document.Resource, n *document.Node, text string) {
	if holds(n, text) {
		return
	}
	e.checkSetter(r, n)
	e.draft.Of(r).File.Set(n, document.NewString(text))
}

func (e *editor) checkSetter(r *document.Resource, drafted *document.Node) {
	lines, known := e.markerLines[r.File]
	if !known {
		lines = marker.Lines(r.File)
		e.markerLines[r.File] = lines
	}
	if len(lines) == 0 || lines[len(lines)-1] < r.Root.Line {
		return
	}
	if n := e.draft.Written(r, drafted); n.Line > 0 && setterOwns(r, n) {
		e.pass.Report(r, n, ruleSetter.New("%s of %s is overwritten, though a setter owns it", r.FieldPath(n), r).
			WithHint("remove the marker, or give the setter the same namespace"))
	}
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
