package repository

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// InAbsentSubmodule reports whether a path lies in a submodule that is not checked out, as in most CI jobs.
func (r *Repository) InAbsentSubmodule(name string) bool {
	return slices.ContainsFunc(r.Roots, func(root *Root) bool {
		return slices.ContainsFunc(root.submodules(), func(dir string) bool {
			_, ok := r.Below(dir, name)
			return ok
		})
	})
}

// absentSubmodules returns the folders that the .gitmodules in top names, and that hold nothing.
func absentSubmodules(top string) []string {
	settings := config.New()
	// What comes before a line that cannot be read still counts.
	_ = config.NewDecoder(strings.NewReader(readText(filepath.Join(top, ".gitmodules")))).Decode(settings)
	var dirs []string
	for _, module := range settings.Section("submodule").Subsections {
		name := module.Option("path")
		if !filepath.IsLocal(name) {
			continue
		}
		if entries, _ := os.ReadDir(filepath.Join(top, name)); len(entries) == 0 {
			dirs = append(dirs, filepath.Join(top, name))
		}
	}
	return dirs
}
