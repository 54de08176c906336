// Package kustomize finds kustomizations and builds them in-process. It never fetches a
// remote base, runs a plugin or calls Helm.
package kustomize

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// A Kustomization is one kustomization file, in its place among the others.
type Kustomization struct {
	*tree.File
	// Resource is nil if the file does not parse, or is no map.
	Resource *document.Resource
	// Dir is the folder as findings name it.
	Dir   string
	Links []Link
	// Users are the kustomizations that name this one.
	Users []*Kustomization
}

// A Link is a path in a kustomization, with the kustomization that it leads to, if any.
type Link struct {
	kustomization.Use
	// File is the path as findings name it.
	File string
	Base *Kustomization
}

// IsComponent reports whether the kustomization means something only inside another.
func (k *Kustomization) IsComponent() bool {
	return k.Resource != nil && k.Resource.Kind() == "Component"
}

// A Graph holds kustomizations and the files that they name, each read once.
type Graph struct {
	// All holds the kustomizations in the order in which they were added.
	All []*Kustomization

	byFile map[*tree.File]*Kustomization
	// files holds, by real path, a function that reads the file once. real caches real paths.
	files, real sync.Map
	// abridgements and growths hold, by file, a function that abridges or measures it once.
	abridgements, growths sync.Map
}

// Names returns the three names of a kustomization file.
func Names() []string { return []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} }

// realPath returns the absolute path of a file, with symlinks followed where it exists.
func (g *Graph) realPath(name string) string {
	if known, ok := g.real.Load(name); ok {
		return known.(string)
	}
	resolved, _ := filepath.Abs(name)
	if parent := filepath.Dir(resolved); parent != resolved {
		resolved = filepath.Join(g.realPath(parent), filepath.Base(resolved))
	}
	if info, err := os.Lstat(resolved); err == nil && info.Mode()&os.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(resolved); err == nil {
			resolved = target
		}
	}
	g.real.Store(name, resolved)
	return resolved
}

// Read returns the file at a path, read and parsed once. It is safe for concurrent use.
func (g *Graph) Read(name string) *tree.File {
	// A symlinked file counts as its own, since paths in it start from where the link is.
	key := filepath.Join(g.realPath(filepath.Dir(name)), filepath.Base(name))
	read, _ := g.files.LoadOrStore(key, sync.OnceValue(func() *tree.File {
		file := &tree.File{Path: tree.Name(name)}
		file.Read()
		return file
	}))
	return read.(func() *tree.File)()
}

// Has reports whether the file is a kustomization that was added.
func (g *Graph) Has(name string) bool { return g.byFile[g.Read(name)] != nil }

// Add reads the kustomization files, and all that they build on.
func (g *Graph) Add(files []string) []*Kustomization {
	tree.Each(files, func(name string) { g.Read(name) })
	var added []*Kustomization
	for _, name := range files {
		if k := g.add(name); k != nil {
			added = append(added, k)
		}
	}
	return added
}

// add returns nil for a file that has the name but is something else, such as Flux's Kustomization.
func (g *Graph) add(name string) *Kustomization {
	file := g.Read(name)
	if k, known := g.byFile[file]; known {
		return k
	}
	if len(file.Resources) > 0 && !file.Resources[0].IsKustomization() {
		return nil
	}
	k := &Kustomization{File: file, Dir: path.Dir(file.Path)}
	if g.byFile == nil {
		g.byFile = map[*tree.File]*Kustomization{}
	}
	if g.byFile[file], g.All = k, append(g.All, k); len(file.Resources) == 0 {
		return k
	}
	k.Resource = file.Resources[0]
	for _, use := range kustomization.Uses(k.Resource.Root) {
		link := Link{Use: use, File: path.Join(k.Dir, use.Path)}
		if path.IsAbs(use.Path) {
			link.File = use.Path
		} else if resolved := filepath.Join(g.realPath(k.Dir), use.Path); g.realPath(link.File) != g.realPath(resolved) {
			link.File = tree.Name(resolved) // kustomize starts from where the folder really is
		}
		if !kustomization.Remote(use.Path) {
			link.Base = g.baseAt(link.File)
		}
		if link.Base != nil && !slices.Contains(link.Base.Users[max(len(link.Base.Users)-1, 0):], k) {
			link.Base.Users = append(link.Base.Users, k)
		}
		k.Links = append(k.Links, link)
	}
	return k
}

// baseAt returns the kustomization in a folder, or the one that a file is: a generator may read it as data.
func (g *Graph) baseAt(name string) *Kustomization {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil
	case !info.IsDir() && document.IsKustomizationFile(name):
		return g.add(name)
	}
	for _, base := range Names() {
		if !info.IsDir() {
			break
		}
		if _, err := os.Lstat(path.Join(name, base)); err == nil {
			return g.add(path.Join(name, base))
		}
	}
	return nil
}

// Closure returns the kustomization and all that it builds on, itself first.
func (k *Kustomization) Closure() []*Kustomization {
	return reach(k, func(k *Kustomization, visit func(*Kustomization)) {
		for _, link := range k.Links {
			visit(link.Base)
		}
	})
}

// Dependents returns the kustomization and all that build on it, itself first.
func (k *Kustomization) Dependents() []*Kustomization {
	return reach(k, func(k *Kustomization, visit func(*Kustomization)) {
		for _, user := range k.Users {
			visit(user)
		}
	})
}

func reach(start *Kustomization, neighbours func(*Kustomization, func(*Kustomization))) []*Kustomization {
	all, seen := []*Kustomization{start}, map[*Kustomization]bool{start: true, nil: true}
	for i := 0; i < len(all); i++ {
		neighbours(all[i], func(k *Kustomization) {
			if !seen[k] {
				all, seen[k] = append(all, k), true
			}
		})
	}
	return all
}
