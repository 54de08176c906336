package fieldspec

import (
	"cmp"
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
func (e Entries) Put(r *document.Resource, spec *Spec) {
	if spec.Create && len(e) > 0 {
		spec.Make(r, func() *document.Node { return document.NewMap() })
	}
	for m := range spec.Follow(r) {
		for _, entry := range e {
			entry.Put(r, m)
		}
	}
}

// Put sets the entry in m, if that is a map.
func (e Entry) Put(r *document.Resource, m *document.Node) {
	present := document.Get(m, e.Key)
	if document.TypeOf(m) == document.Map && (document.TypeOf(present) != document.String || present.Value != e.Value) {
		r.File.Put(m, e.Key, document.NewString(e.Value))
	}
}
