package secrets

import (
	"slices"

	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// Around returns, parsed, those of the named files that can make a line of another secret, or
// that give setters their values. It spares the rest from being parsed.
func Around(r *repository.Repository, names []string) []*document.File {
	names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return !tree.IsManifest(name) })
	mentions := func(name string, words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return r.Mentions(name, word) })
	}
	hasMarkers := slices.ContainsFunc(names, func(name string) bool { return mentions(name, "kpt-set") && mentions(name, "Secret", "stringData") })
	var files []*document.File
	for _, name := range names {
		if hasMarkers || document.IsKustomizationFile(name) || mentions(name, "builtin") {
			files = append(files, r.Read(name).Doc)
		}
	}
	return files
}
