package tree

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// errNoKptfile ends the error for a folder that is plainly no package.
var errNoKptfile = errors.New("it has no " + Kptfile)

// ReadPackages reads the packages at dirs. A folder that is no package stands for the outermost
// ones below it, and faults holds what is wrong on the way to those. None is read twice.
func ReadPackages(dirs []string) (packages []*Package, faults []finding.Finding, err error) {
	for _, dir := range outermost(dirs) {
		p, err := ReadPackage(dir)
		if errors.Is(err, errNoKptfile) {
			if above := Scan(Disk(), Name(dir)); len(above.Subpackages) > 0 {
				above.Files = nil
				Each(above.AllFiles(), (*File).Read)
				packages, faults = append(packages, above.Subpackages...), append(faults, above.Findings...)
				continue
			}
		}
		if err != nil {
			return nil, nil, err
		}
		packages = append(packages, p)
	}
	return packages, faults, nil
}

// outermost drops each folder that is another of them, or lies in one.
func outermost(dirs []string) []string {
	// first holds, for where each folder really is, its first name.
	first, resolved := map[string]int{}, make([]string, len(dirs))
	for i, dir := range slices.Backward(dirs) {
		resolved[i], _ = filepath.Abs(dir)
		if target, err := filepath.EvalSymlinks(resolved[i]); err == nil {
			resolved[i] = target
		} else {
			resolved[i] = dir // it is not there, and must be reported
		}
		first[resolved[i]] = i
	}
	var kept []string
	for i, dir := range resolved {
		covered := first[dir] != i
		for ; !covered && filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			_, covered = first[filepath.Dir(dir)]
		}
		if !covered {
			kept = append(kept, dirs[i])
		}
	}
	return kept
}

// ReadAll reads a file, or the manifests at and below a folder, whether or not that is a package.
func ReadAll(name string) (*Package, error) {
	name = Name(name)
	info, err := os.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, errors.Unwrap(err))
	}
	p := &Package{Dir: path.Dir(name), Files: []*File{{Path: name}}}
	if info.IsDir() {
		p = Scan(Disk(), name)
	}
	Each(p.AllFiles(), (*File).Read)
	return p, nil
}

// ReadStream reads YAML as a package of one file, which is called [finding.Stdin].
func ReadStream(r io.Reader) (*Package, error) {
	data, err := document.ReadStream(finding.Stdin, r)
	if err != nil {
		return nil, err
	}
	file := &File{Path: finding.Stdin, Data: data}
	file.Parse(data)
	return &Package{Dir: ".", Files: []*File{file}}, nil
}
