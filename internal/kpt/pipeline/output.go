package pipeline

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A rendered file is a file with its content now.
type rendered struct {
	*tree.File
	data    []byte
	changed bool
	err     error
}

func (r *Result) files() ([]*rendered, error) {
	var files []*rendered
	for _, file := range r.root.AllFiles() {
		files = append(files, &rendered{File: file})
	}
	tree.Each(files, func(f *rendered) { f.data, f.changed, f.err = f.Content() })
	for _, f := range files {
		if f.err != nil {
			return nil, f.err
		}
	}
	return files, nil
}

// Changes returns the files that the render changed, made or removed, in order.
func (r *Result) Changes() ([]stage.Change, error) {
	files, err := r.files()
	var changes []stage.Change
	for _, f := range files {
		if f.changed {
			changes = append(changes, stage.Change{Path: f.Path, Info: f.Info, Old: f.Data, New: f.data, Remove: f.Removed})
		}
	}
	return changes, err
}

// Export returns each file that holds resources, by its path inside the package.
func (r *Result) Export() (map[string]stage.Change, error) {
	files, err := r.files()
	all := map[string]stage.Change{}
	for _, f := range files {
		if len(f.Resources) > 0 && !f.HoldsResults() {
			all[r.inside(f.Path)] = stage.Change{Info: f.Info, New: f.data}
		}
	}
	return all, err
}

// Text returns the content of the package's first file, which for a stream is the only one.
func (r *Result) Text() ([]byte, error) {
	data, _, err := r.root.Files[0].Content()
	return data, err
}

// Stream returns the resources as YAML documents.
func (r *Result) Stream() []byte {
	var documents [][]byte
	for _, resource := range r.Resources {
		documents = append(documents, document.Encode(document.Detach(resource.Root)))
	}
	return bytes.Join(documents, []byte("---\n"))
}

// List returns the resources as a ResourceList, with their paths inside the package.
func (r *Result) List() []byte {
	list, items := function.NewList()
	for _, resource := range r.Resources {
		items.Content = append(items.Content, function.Placed(resource, r.inside(resource.Path)).Root)
	}
	return document.Encode(list)
}

// inside returns the path of a file from the result's folder. Joined packages may be named from either side of that.
func (r *Result) inside(file string) string {
	if below, ok := strings.CutPrefix(file, r.root.Dir+"/"); ok && !strings.HasPrefix(below, "../") {
		return below
	}
	dir, _ := filepath.Abs(r.root.Dir)
	file, _ = filepath.Abs(file)
	below, _ := filepath.Rel(dir, file)
	return filepath.ToSlash(below)
}
