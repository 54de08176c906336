package units

import (
	"path"
	"sync"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// StockOf returns a function that takes stock of some resources once, when it is first called.
func StockOf(resources func() []*document.Resource) func() *index.Stock {
	return sync.OnceValue(func() *index.Stock { return index.New(resources(), index.Options{}).Stock() })
}

// Rest adds what the repository's files tell to what is known of the rest of a unit's cluster. It
// builds nothing, so the answer is the same whichever paths are named.
func (s *Survey) Rest(u *Unit, known function.Rest) function.Rest {
	if len(u.Files) > 0 {
		known.Repository = s.written
		known.InScripts = func(name string) bool { return s.NamedInScripts(u.Files[0], name) }
	}
	return known
}

// FolderStocks returns, for each folder, the stock of its own files.
func (s *Survey) FolderStocks() map[string]func() *index.Stock {
	names, stocks := map[string][]string{}, map[string]func() *index.Stock{}
	for _, name := range s.Files {
		dir := path.Dir(name)
		if names[dir] = append(names[dir], name); stocks[dir] == nil {
			stocks[dir] = StockOf(func() []*document.Resource { return s.resourcesIn(names[dir]) })
		}
	}
	return stocks
}

func (s *Survey) resourcesIn(names []string) []*document.Resource {
	tree.Each(names, func(name string) { s.Read(name) })
	var all []*document.Resource
	for _, name := range names {
		all = append(all, s.Read(name).Resources...)
	}
	return all
}
