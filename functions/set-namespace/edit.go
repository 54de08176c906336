package setnamespace

import (
	"cmp"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/marker"
	"github.com/krmpipe/krmpipe/pkg/reference"
)

type editor struct {
	pass       *function.Pass
	hasMarkers map[*document.File]bool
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
	references := slices.DeleteFunc(reference.Find(r), func(ref reference.Reference) bool { return ref.Node == nil })
	// From the end of each string, so that earlier offsets stay true.
	slices.SortStableFunc(references, func(a, b reference.Reference) int { return cmp.Compare(b.Start, a.Start) })
	var all []rewrite
	at, done := map[*document.Node]int{}, map[*document.Node]int{}
	for _, ref := range references {
		if heir := document.Resolve(ref.Holder); heir != nil && !slices.Contains(heir.Content, ref.Node) {
			w := rewrite{r, ref.Node, ref.Target.Namespace, heir}
			if moves.follows(ref.Target) {
				w.text = moves.to
			}
			all = append(all, w)
			continue
		}
		i, seen := at[ref.Node]
		if !seen {
			i, at[ref.Node] = len(all), len(all)
			all = append(all, rewrite{r, ref.Node, document.Text(ref.Node), nil})
		}
		if start, edited := done[ref.Node]; (!edited || ref.End < start) && moves.follows(ref.Target) {
			all[i].text, done[ref.Node] = all[i].text[:ref.Start]+moves.to+all[i].text[ref.End:], ref.Start
		}
	}
	return all
}

func (e *editor) move(o object) {
	if o.from.Name != o.to.Name {
		e.put(o.Resource, o.to.Name, "metadata", "name")
		if document.Get(o.Root, "metadata", "labels", reference.NameLabel) != nil {
			e.put(o.Resource, o.to.Name, "metadata", "labels", reference.NameLabel)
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
	marked, known := e.hasMarkers[r.File]
	if !known {
		marked = len(marker.Offsets(r.File.Source())) > 0
		e.hasMarkers[r.File] = marked
	}
	if marked {
		if _, owned := setterOwns(r.File, nil, r.Root, n); owned {
			e.pass.Report(r, n, ruleSetter.New("%s of %s is overwritten, though a setter owns it", r.FieldPath(n), r).
				WithHint("remove the marker, or give the setter the same namespace"))
		}
	}
	r.File.Set(n, document.NewString(text))
}

// setterOwns looks for field in the value n of key, and reports whether it, or a list or map around it, has a marker.
func setterOwns(file *document.File, key, n, field *document.Node) (found, owned bool) {
	found = n == field
	isMap := document.TypeOf(n) == document.Map
	for i := 0; i < len(n.Content) && !found; i++ {
		var innerKey *document.Node
		if isMap {
			innerKey, i = n.Content[i], i+1
		}
		found, owned = setterOwns(file, innerKey, n.Content[i], field)
	}
	if found && !owned && (key != nil || n == field) {
		_, line := marker.On(file, key, n)
		owned = line > 0
	}
	return found, owned
}
