package config

import (
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Known returns what the keys crds and schemas tell of kinds, and the faults of the CRDs' files.
// Those that the repository around holds, which may be nil, are parsed once for both.
func (c *Config) Known(around *repository.Repository) (known function.Known, faults []finding.Finding, err error) {
	files, err := c.readCRDs(around)
	if err != nil {
		return known, nil, err
	}
	var resources []*document.Resource
	for _, file := range files {
		resources, faults = append(resources, file.Resources...), append(faults, file.Findings...)
	}
	schemas, err := c.schemaFolders()
	return function.Known{Configured: kinds.Define(resources), Schemas: schemas, Release: c.Release, Memo: &function.Memo{}}, faults, err
}

// readCRDs returns the manifests at the paths under crds, also those that git ignores.
func (c *Config) readCRDs(around *repository.Repository) ([]*tree.File, error) {
	var files []*tree.File
	for _, dir := range c.crds {
		if !c.home.Readable("", dir) {
			return nil, fmt.Errorf("read the CRDs that %s names: %s leads out of its repository or folder", Name, c.home.Name(dir))
		}
		r, err := c.home.OpenAlso([]string{dir})
		if err != nil {
			return nil, fmt.Errorf("read the CRDs that %s names: %w", Name, err)
		}
		read := func(name string) *tree.File {
			if around != nil && around.RootOf(name) != nil {
				return around.Read(name)
			}
			return r.Read(name)
		}
		names := slices.DeleteFunc(r.List().Files, func(name string) bool { return !r.IsNamed(name) })
		tree.Each(names, func(name string) { read(name) })
		for _, name := range names {
			files = append(files, read(name))
		}
	}
	return files, nil
}

// schemaFolders opens the folders under schemas. No link leads out of one.
func (c *Config) schemaFolders() ([]fs.FS, error) {
	var folders []fs.FS
	for _, dir := range c.schemas {
		if !c.home.Readable("", dir) {
			return nil, fmt.Errorf("read the schemas that %s names: %s leads out of its repository or folder", Name, c.home.Name(dir))
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			return nil, fmt.Errorf("read the schemas that %s names: there is no folder %s", Name, c.home.Name(dir))
		}
		folders = append(folders, root.FS())
	}
	return folders, nil
}
