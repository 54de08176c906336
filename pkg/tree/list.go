package tree

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// List returns the manifests at or below a path, in order, and the faults of folders that it
// could not read. A file that is named outright is listed whatever its name. As this is not
// about kpt, .krmignore does not count.
func List(name string) (files []string, faults []finding.Finding, err error) {
	name = Name(name)
	info, err := os.Stat(name)
	if err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", name, errors.Unwrap(err))
	} else if !info.IsDir() {
		return []string{name}, nil, nil
	}
	top := scanPackage(name, false, false)
	for _, file := range top.AllFiles() {
		files = append(files, file.Path)
	}
	slices.Sort(files)
	return files, top.Faults(), nil
}
