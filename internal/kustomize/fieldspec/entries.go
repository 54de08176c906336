package fieldspec

import (
	"cmp"
	"iter"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// An Entry is a label or an annotation.
type Entry struct{ Key, Value string }

// Entries are sorted by key, as the catalog writes them.
type Entries []Entry

// ReadEntries returns the data of a ConfigMap. In any other configuration it returns the map under
// key, the specs under fieldsKey or its old name, and the settings, which may have the further keys.
func ReadEntries(pass *function.Pass, key, fieldsKey string, further ...string) (Entries, []Spec, function.Settings) {
	if pass.Config.Kind() == "ConfigMap" {
		return entriesOf(pass.Settings()), nil, function.Settings{}
	}
	top := pass.Settings(append([]string{key, fieldsKey, "fieldSpecs"}, further...)...)
	return entriesOf(top.Section(key)), Read(top, fieldsKey, "fieldSpecs"), top
}

func entriesOf(given function.Settings) Entries {
	var entries Entries
	for name, value := range document.Fields(given.Node) {
		if len(document.Resolve(value).Content) > 0 {
			given.Invalid(name.Value, "a single value")
		}
		entries = append(entries, Entry{name.Value, document.Text(value)})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
	return entries
}

// Put sets the entries in each map that the spec names in r, which must have no aliases.
// It reports false once the run has grown past its limit.
func (e Entries) Put(pass *function.Pass, r *document.Resource, spec *Spec) bool {
	if spec.Create && len(e) > 0 {
		spec.Make(r, func() *document.Node { return document.NewMap() })
	}
	for m := range spec.Follow(r) {
		if document.TypeOf(m) != document.Map {
			continue
		}
		present := make([]bool, len(e))
		for i, value := range e.In(m) {
			present[i] = true
			e[i].Set(pass, r, value)
		}
		var added []*document.Node
		for i, entry := range e {
			if !present[i] && pass.Grow(2*function.NodeWeight+len(entry.Key)+len(entry.Value), nil) {
				added = append(added, document.NewString(entry.Key), document.NewString(entry.Value))
			}
		}
		if added != nil {
			r.File.Splice(m, len(m.Content), len(m.Content), added...)
		}
		if !pass.Grow(0, nil) {
			return false
		}
	}
	return true
}

// In yields the index of each entry whose key the map m has, and the value that it has there.
func (e Entries) In(m *document.Node) iter.Seq2[int, *document.Node] {
	return func(yield func(int, *document.Node) bool) {
		for key, value := range document.Fields(m) {
			i, found := slices.BinarySearchFunc(e, key.Value, func(entry Entry, key string) int { return cmp.Compare(entry.Key, key) })
			if found && !yield(i, value) {
				return
			}
		}
	}
}

// Set gives the entry's value to a node of r.
func (e Entry) Set(pass *function.Pass, r *document.Resource, n *document.Node) {
	if (document.TypeOf(n) != document.String || n.Value != e.Value) && pass.Grow(len(e.Value), nil) {
		r.File.Set(n, document.NewString(e.Value))
	}
}
