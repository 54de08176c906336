package tree

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// List returns the manifests at or below a path, in order, and the faults of folders that it
// could not read. A file that is named outright is listed whatever its name. As this is not
// about kpt, .krmignore does not count.
func List(name string) (files []string, faults []finding.Finding, err error) {
	name = Name(name)
	info, err := os.Stat(name)
	if _, linkErr := os.Readlink(name); err != nil && linkErr == nil {
		return nil, nil, fmt.Errorf("read %s: %s", name, Fault(name, err).Message)
	} else if err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", name, errors.Unwrap(err))
	} else if !info.IsDir() {
		if meantName(path.Base(name)) != "" {
			siblings, _ := os.ReadDir(path.Dir(name)) // unknown siblings only make the warning likelier
			faults = misnamed(name, siblings)
		}
		return []string{name}, faults, nil
	}
	top := scanPackage(name, false, false)
	for _, file := range top.AllFiles() {
		files = append(files, file.Path)
	}
	slices.Sort(files)
	return files, top.Faults(), nil
}
