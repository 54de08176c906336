package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"unicode/utf8"

	gitignore "github.com/monochromegane/go-gitignore"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Kptfile is the file that makes a folder a package.
const Kptfile = "Kptfile"

const ignoreFile = ".krmignore"

// A Package is a folder with a Kptfile, less its subpackages.
type Package struct {
	Dir string
	// Nested is set if some folder above has a Kptfile too.
	Nested bool
	// Kptfile is also among Files, which are in the order of a walk. It is nil for the top of a [Scan] that has none.
	Kptfile     *File
	Files       []*File
	Subpackages []*Package
	// Findings holds the faults of folders; each file holds its own.
	Findings []finding.Finding

	from FS
	// ignores is set if .krmignore counts.
	isPackage, ignores bool
}

// ReadPackage reads the package at dir with its subpackages, parsing files in parallel.
func ReadPackage(dir string) (*Package, error) {
	dir = Name(dir)
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("read package %s: it is a file; name the folder that has the %s", dir, Kptfile)
	}
	// A file system that ignores case finds a kptfile under this name too, but a scan does not.
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("read package %s: %w", dir, errors.Unwrap(err))
	}
	if !hasFile(entries, Kptfile) {
		for _, entry := range entries {
			if entry.Name() == Kptfile {
				return nil, fmt.Errorf("read package %s: its %s is a folder", dir, Kptfile)
			} else if meantName(entry.Name()) == Kptfile {
				return nil, fmt.Errorf("read package %s: it has no %s; rename %s to exactly that", dir, Kptfile, entry.Name())
			}
		}
		return nil, fmt.Errorf("read package %s: %w", dir, errNoKptfile)
	}
	p := Scan(Disk(), dir)
	if p.Kptfile == nil {
		return nil, fmt.Errorf("read package %s: its %s was removed meanwhile", dir, Kptfile)
	}
	Each(p.AllFiles(), (*File).Read)
	return p, nil
}

// Scan lists the manifests and packages at and below dir, without reading them. It does not
// follow links to folders, and leaves out a Helm chart's templates, but for the plain manifests
// among those of a chart inside a package.
func Scan(from FS, dir string) *Package {
	nested := false
	for above, _ := filepath.Abs(dir); above != filepath.Dir(above) && !nested; {
		above = filepath.Dir(above)
		_, err := from.Stat(filepath.Join(above, Kptfile))
		nested = err == nil
	}
	return scanPackage(from, dir, nested, true)
}

func scanPackage(from FS, dir string, nested, ignores bool) *Package {
	p := &Package{Dir: dir, Nested: nested, from: from, ignores: ignores}
	p.scan(folder{path: dir}, p.ignored())
	return p
}

func (p *Package) ignored() gitignore.IgnoreMatcher {
	if !p.ignores {
		return gitignore.DummyIgnoreMatcher(false)
	}
	name := path.Join(p.Dir, ignoreFile)
	data, _, err := ReadBytes(p.from, name)
	if err == nil {
		data, err = document.UTF8(data)
	}
	for line := range bytes.Lines(data) {
		if err == nil && line[0] != '#' && !utf8.Valid(line) {
			err = fmt.Errorf("the pattern %q is not UTF-8 text", bytes.TrimSpace(line))
		}
	}
	if err == nil {
		return gitignore.NewGitIgnoreFromReader(p.Dir, bytes.NewReader(data))
	} else if !errors.Is(err, fs.ErrNotExist) {
		p.Findings = append(p.Findings, Fault(name, err))
	}
	return gitignore.DummyIgnoreMatcher(false)
}

// A folder is a folder to scan, with what the folders above make of it.
type folder struct {
	path string
	// hidden is set if .krmignore hides it, and templates if it holds a Helm chart's templates.
	hidden, templates bool
}

// scan walks a hidden folder too, because kpt renders the packages in it all the same.
func (p *Package) scan(in folder, ignore gitignore.IgnoreMatcher) {
	dir, hidden := in.path, in.hidden
	entries, err := p.from.ReadDir(dir)
	if err != nil && !hidden {
		p.Findings = append(p.Findings, Unreadable.New("the folder cannot be read: %v", errors.Unwrap(err)).At(finding.Position{File: dir, Line: 1, Column: 1}))
	}
	has := func(name string) bool { return hasFile(entries, name) }
	if dir == p.Dir {
		p.isPackage = has(Kptfile)
	} else if has(Kptfile) {
		p.Subpackages = append(p.Subpackages, scanPackage(p.from, dir, p.Nested || p.isPackage, p.ignores))
		return
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if !hidden && meantName(entry.Name()) != "" && !ignore.Match(name, false) {
			p.Findings = append(p.Findings, Misnamed(p.from, name, entries)...)
		}
		templates := entry.Name() == "templates" && has("Chart.yaml")
		switch {
		case entry.Name() == ".git", templates && !p.isPackage:
		case entry.IsDir():
			p.scan(folder{name, hidden || ignore.Match(name, true), in.templates || templates}, ignore)
		case entry.Name() == Kptfile:
			p.Kptfile = &File{Path: name}
			p.Files = append(p.Files, p.Kptfile)
		case hidden, !IsManifest(name), ignore.Match(name, false), in.templates && isTemplate(p.from, name):
		default:
			p.Files = append(p.Files, &File{Path: name})
		}
	}
}

func hasFile(entries []fs.DirEntry, name string) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name && !e.IsDir() })
}

// All returns the package and all below it, parents first.
func (p *Package) All() []*Package {
	all := []*Package{p}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Subpackages...)
	}
	return all
}

// AllFiles returns the files of the package and of all below it.
func (p *Package) AllFiles() []*File {
	var files []*File
	for _, each := range p.All() {
		files = append(files, each.Files...)
	}
	return files
}

// Faults returns what went wrong in reading the package and all below it.
func (p *Package) Faults() []finding.Finding {
	var faults []finding.Finding
	for _, each := range p.All() {
		faults = append(faults, each.Findings...)
		for _, file := range each.Files {
			faults = append(faults, file.Findings...)
		}
	}
	return faults
}
