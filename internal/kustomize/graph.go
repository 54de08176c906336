// Package kustomize finds kustomizations and builds them in-process with kustomize's own library,
// recording where each field of the output was written. It fetches a remote base, runs a
// program or calls Helm only where that is [Allowed].
package kustomize

import (
	"path"
	"slices"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// A Kustomization is one kustomization file, in its place among the others.
type Kustomization struct {
	*tree.File
	// Resource is nil if the file does not parse, or is no map.
	Resource *document.Resource
	View     kustomization.View
	// Dir is the folder as findings name it.
	Dir   string
	Links []Link
	// Users are the kustomizations that name this one.
	Users []*Kustomization

	// drafts counts the drafts that name this one.
	drafts int
	// inspect works out, once, what can be told without a build.
	inspect func() *inspection
	// programFiles works out, once the graph knows what is allowed, which files it runs.
	programFiles func() []string
}

// A Link is a path in a kustomization, with what it leads to.
type Link struct {
	kustomization.Use
	Leads Destination
	// File is the path as findings name it.
	File string
	// Base is the kustomization in the folder, or the one that the file is: a generator may read it as data.
	Base *Kustomization
}

// A Destination is what a path leads to.
type Destination uint8

// The destinations.
const (
	ToFile Destination = iota
	ToFolder
	ToNothing
	// ToRemote is a URL, or a path in a submodule that is not checked out.
	ToRemote
	// ToUnfetched is a URL that could not be fetched. One that could leads to its file or folder.
	ToUnfetched
	// ToOutside is what may not be read, whether or not it is there.
	ToOutside
)

// IsComponent reports whether the kustomization means something only inside another.
func (k *Kustomization) IsComponent() bool { return k.View.Text(kustomization.Kind) == "Component" }

// A Graph holds the kustomizations of a repository. Builds may run in parallel, but not while
// kustomizations are added.
type Graph struct {
	Repository *repository.Repository
	// All holds the kustomizations in the order in which they were added.
	All []*Kustomization
	// Drafts holds those that an applier builds, and that no file holds as they are.
	Drafts []*Kustomization

	allowed Allowed
	byName  map[string]*Kustomization
	// remotes holds, by URL, what was fetched.
	remotes map[string]*remote
	// prepared holds by file, and decoded by a kustomization's text, a function that works it out once.
	prepared, decoded sync.Map
	// schemas holds such a function for the schema of a CRD, by the placeholder that kustomize gets
	// in its place, and shared one for a base that several use.
	schemas, shared sync.Map
}

// NewGraph returns a graph with no kustomization yet.
func NewGraph(r *repository.Repository) *Graph {
	return &Graph{Repository: r, byName: map[string]*Kustomization{}, remotes: map[string]*remote{}}
}

// Read returns the file that a link of k leads to. It is empty if that is no readable file.
func (g *Graph) Read(k *Kustomization, link Link) *tree.File {
	if link.Leads != ToFile {
		return &tree.File{Path: link.File}
	}
	return g.Repository.ReadFor(k.Dir, link.File)
}

// Add reads the kustomization files, and all that they build on.
func (g *Graph) Add(files []string) []*Kustomization {
	tree.Each(files, func(name string) { g.Repository.ReadFor(path.Dir(name), name) })
	var added []*Kustomization
	for _, name := range files {
		if k := g.add(name); k != nil {
			added = append(added, k)
		}
	}
	return added
}

// At returns the kustomization in a folder, or nil.
func (g *Graph) At(dir string) *Kustomization {
	for _, base := range kustomization.FileNames() {
		if info, err := g.Repository.FS.Lstat(path.Join(dir, base)); err == nil && !info.IsDir() {
			return g.add(path.Join(dir, base))
		}
	}
	return nil
}

// add returns nil for a file that has the name but is something else, such as Flux's Kustomization.
func (g *Graph) add(name string) *Kustomization {
	name = g.Repository.Name(name)
	if k, known := g.byName[name]; known {
		return k
	}
	file := g.Repository.ReadFor(path.Dir(name), name)
	if len(file.Resources) > 0 && !file.Resources[0].IsKustomization() {
		return nil
	}
	k := &Kustomization{File: file, Dir: path.Dir(name)}
	g.byName[name], g.All = k, append(g.All, k)
	if len(file.Resources) > 0 {
		k.Resource = file.Resources[0]
	}
	g.link(k)
	for _, link := range k.Links {
		if link.Base != nil && !slices.Contains(link.Base.Users[max(len(link.Base.Users)-1, 0):], k) {
			link.Base.Users = append(link.Base.Users, k)
		}
	}
	return k
}

// link follows the paths that k names.
func (g *Graph) link(k *Kustomization) {
	k.inspect = sync.OnceValue(func() *inspection { return g.inspect(k) })
	k.programFiles = sync.OnceValue(func() []string { return g.programFiles(k) })
	if k.Resource == nil {
		return
	}
	k.View, k.Links = kustomization.View{Root: k.Resource.Root}, nil
	for _, use := range kustomization.Uses(k.Resource.Root) {
		k.Links = append(k.Links, g.follow(k, use))
	}
}

func (g *Graph) follow(k *Kustomization, use kustomization.Use) Link {
	name := path.Join(k.Dir, use.Path)
	switch fetched := g.remotes[use.Path]; {
	case fetched != nil && fetched.file != "":
		name = fetched.file
	case fetched != nil:
		return Link{Use: use, Leads: ToUnfetched}
	case kustomization.Remote(use.Path):
		return Link{Use: use, Leads: ToRemote}
	case path.IsAbs(use.Path):
		name = use.Path
	}
	link := Link{Use: use, File: g.Repository.Name(name)}
	info, err := g.Repository.FS.Stat(link.File)
	mayBeBase := use.Role == kustomization.Resource || use.Field.ListsPlugins()
	switch {
	case g.Repository.InAbsentSubmodule(link.File):
		link.Leads = ToRemote
	case mayBeBase && err != nil && g.Repository.MayEnter(link.File):
		link.Leads = ToNothing
	case mayBeBase && err == nil && info.IsDir() && g.Repository.MayEnter(link.File):
		link.Leads, link.File = ToFolder, g.Repository.DirName(link.File)
		link.Base = g.At(link.File)
	case !g.Repository.Readable(k.Dir, link.File):
		link.Leads = ToOutside
	case err != nil:
		link.Leads = ToNothing
	case info.IsDir():
		link.Leads = ToFolder
	case document.IsKustomizationFile(link.File):
		link.Base = g.add(link.File)
	}
	return link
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

// Files returns the kustomization's own file, those of its bases, every path that they name, and what they run.
func (k *Kustomization) Files() []string {
	var names []string
	for _, each := range k.Closure() {
		names = append(append(names, each.Path), each.programFiles()...)
		for _, link := range each.Links {
			if link.Leads == ToFile || link.Leads == ToNothing {
				names = append(names, link.File)
			}
		}
	}
	return names
}
