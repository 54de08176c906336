package index

import (
	"slices"
	"sync"
)

// A shelf holds the entries of one kind. Each way of finding them is prepared when it is first used.
type shelf struct {
	entries []Entry
	// byPlace holds them by namespace and name, byName and byNamespace by one of those, and
	// byWrittenName holds those that a build renamed.
	byPlace                            func() map[place][]Entry
	byName, byNamespace, byWrittenName func() map[string][]Entry
	similar                            func() similarNames
}

func newShelf() *shelf {
	sh := &shelf{}
	sh.byPlace = grouped(sh, func(e Entry) (place, bool) { return place{e.Namespace, e.Name}, true })
	sh.byName = grouped(sh, func(e Entry) (string, bool) { return e.Name, true })
	sh.byNamespace = grouped(sh, func(e Entry) (string, bool) { return e.Namespace, true })
	sh.byWrittenName = grouped(sh, func(e Entry) (string, bool) { return e.WrittenName(), e.WrittenName() != e.Name })
	sh.similar = sync.OnceValue(func() similarNames { return newSimilarNames(sh.entries) })
	return sh
}

// grouped returns a function that sorts the entries by a key, and leaves out those that have none.
func grouped[K comparable](sh *shelf, keyOf func(Entry) (K, bool)) func() map[K][]Entry {
	return sync.OnceValue(func() map[K][]Entry {
		groups := map[K][]Entry{}
		for i, e := range sh.entries {
			switch key, ok := keyOf(e); {
			case !ok:
			case groups[key] == nil:
				groups[key] = sh.entries[i : i+1 : i+1] // most groups have one entry, and so need no copy
			default:
				groups[key] = append(groups[key], e)
			}
		}
		return groups
	})
}

// mostEntries bounds an answer. Many namespaces may have one name, and each reference would go through them all.
const mostEntries = 64

// fitting returns a copy of the first entries, less those that are not of the target's kind.
func fitting(target ID, entries []Entry) []Entry {
	return slices.DeleteFunc(slices.Clone(entries[:min(len(entries), mostEntries)]), func(e Entry) bool { return !e.IsOfKind(target) })
}

// IsOfKind reports whether the entry is of the kind that a reference's target names.
func (e Entry) IsOfKind(target ID) bool {
	return target.Fits(e.GroupKind) || e.Group == "*" && e.Kind == target.Kind
}
