package tree

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// Replace gives the file new content in memory. changed says whether that differs from what it had.
func (f *File) Replace(data []byte, changed bool) error {
	doc, err := document.Parse(f.Path, data)
	if err != nil {
		return fmt.Errorf("write %s: %w", f.Path, err)
	}
	f.Doc, f.Resources, f.Removed = doc, doc.Resources(), false
	if changed {
		f.replaced = data
	}
	return nil
}

// Remove marks the file as gone.
func (f *File) Remove() { f.Doc, f.Resources, f.Removed = nil, nil, true }

// Content returns the file with all that was done to it, and whether that differs from the disk.
func (f *File) Content() (data []byte, changed bool, err error) {
	switch {
	case f.Removed:
		return nil, f.Info != nil, nil
	case f.Doc != nil:
		data, changed, err = f.Doc.Bytes()
		if err != nil || changed {
			return data, !bytes.Equal(data, f.Data), err
		}
	}
	if f.replaced != nil {
		return f.replaced, !bytes.Equal(f.replaced, f.Data), nil
	}
	return f.Data, false, nil
}

// Add returns a new, empty file in the innermost package that its path lies in.
func (p *Package) Add(name string) *File {
	for _, sub := range p.Subpackages {
		if strings.HasPrefix(name, sub.Dir+"/") {
			return sub.Add(name)
		}
	}
	file := &File{Path: name}
	at, _ := slices.BinarySearchFunc(p.Files, name, func(f *File, name string) int { return strings.Compare(f.Path, name) })
	p.Files = slices.Insert(p.Files, at, file)
	return file
}

// ResultsFile is the file that --results-dir makes.
const ResultsFile = "results.yaml"

// HoldsResults reports a file that --results-dir left. It tells of a render, and is no part of the package.
func (f *File) HoldsResults() bool {
	return path.Base(f.Path) == ResultsFile && len(f.Resources) == 1 &&
		f.Resources[0].Kind() == "FunctionResultList" && f.Resources[0].Group() == "kpt.dev"
}

// Resources returns those of the package, and then those of each subpackage in turn.
func (p *Package) Resources() []*document.Resource { return p.appendResources(nil) }

func (p *Package) appendResources(resources []*document.Resource) []*document.Resource {
	for _, file := range p.Files {
		if !file.HoldsResults() {
			resources = append(resources, file.Resources...)
		}
	}
	for _, sub := range p.Subpackages {
		resources = sub.appendResources(resources)
	}
	return resources
}
