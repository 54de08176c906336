package pipeline

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// checkChanges refuses what no function may do to a package. The error completes a sentence
// that starts with the function's name.
func checkChanges(pkg *tree.Package, changes []function.Change) error {
	if len(changes) == 0 {
		return nil
	}
	files := map[string]*tree.File{}
	for _, file := range pkg.AllFiles() {
		files[file.Path] = file
	}
	removed := 0
	for _, change := range changes {
		if change.Removed {
			removed++
		} else if err := checkPath(pkg.Dir, change.Path, files[change.Path]); err != nil {
			return err
		}
	}
	if removed > 0 && removed == len(pkg.Resources()) {
		return errors.New("returned no items of those that it was given, which would delete the whole package")
	}
	return nil
}

// checkPath refuses a file that is no place for the resources of the package at dir. known is
// the package's file of that name, or nil.
func checkPath(dir, name string, known *tree.File) error {
	inside := relative(dir, name)
	switch {
	case known != nil && len(known.Resources) == 0 && !known.Removed:
		return fmt.Errorf("would overwrite %q, which holds no resources", inside)
	case known != nil:
		return nil
	case !filepath.IsLocal(inside) || path.Join(dir, inside) != name:
		return fmt.Errorf("would write %q, which is outside its package", name)
	case !tree.IsManifest(name) || slices.ContainsFunc(strings.Split(inside, "/"), func(part string) bool { return strings.EqualFold(part, ".git") }):
		return fmt.Errorf("would write %q, which is no place for resources", inside)
	}
	if _, err := os.Lstat(name); err == nil {
		return fmt.Errorf("would overwrite %q, which is not part of the package", inside)
	}
	for above := path.Dir(inside); above != "."; above = path.Dir(above) {
		if info, err := os.Lstat(path.Join(dir, above)); err == nil && !info.IsDir() {
			return fmt.Errorf("would write %q, through a link or a file", inside)
		}
	}
	return nil
}
