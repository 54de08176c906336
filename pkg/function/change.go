package function

import (
	"cmp"
	"math"
	"path"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// Last is the index of a resource that goes to the end of its file.
const Last = math.MaxInt

// A Change is what becomes of a resource, apart from the edits made through its File.
type Change struct {
	// Resource is nil for a new one.
	Resource *document.Resource
	// Root is the data of a new resource. For any other it is nil, or a twin whose line comments it is to get.
	Root *document.Node
	// Path and Index say where it goes, as those of a [document.Resource] do.
	Path    string
	Index   int
	Removed bool

	// unplaced is set if Path is only the default, so that an orchestrator may choose another.
	unplaced bool
}

// Moves reports whether an existing resource gets another file, or another place in its own.
func (c Change) Moves() bool {
	return c.Resource != nil && !c.Removed && (c.Path != c.Resource.Path || c.Index != c.Resource.Index)
}

// Add puts a new resource at the end of a file, which is named as in the resources' paths.
// With no file it goes where kpt would put it. Like [Pass.Remove] and [Pass.Move], it takes
// effect when the run has ended.
func (p *Pass) Add(root *document.Node, file string) {
	change := Change{Root: root, Path: file, Index: Last}
	if file == "" {
		change.Path, change.unplaced = p.defaultPath(p.dir(), root), true
	}
	p.Changes = append(p.Changes, change)
}

// Remove takes a resource out. A file goes with the last of its documents.
func (p *Pass) Remove(r *document.Resource) {
	p.Changes = append(p.Changes, Change{Resource: r, Removed: true})
}

// Move puts a resource at the end of another file.
func (p *Pass) Move(r *document.Resource, file string) {
	if file != r.Path {
		p.Changes = append(p.Changes, Change{Resource: r, Path: file, Index: Last})
	}
}

func (in Input) dir() string { return cmp.Or(in.Dir, ".") }

// defaultPath returns the file that kpt gives a resource with no path, in the package at dir.
// That lies beside the function's configuration, or beside a folder "functions" that holds it.
func (in Input) defaultPath(dir string, root *document.Node) string {
	beside := "."
	if in.Config != nil {
		beside = path.Dir(strings.TrimPrefix(in.Config.Path, in.dir()+"/"))
	}
	if path.Base(beside) == "functions" {
		beside = path.Dir(beside)
	}
	r := document.Resource{Root: root}
	return path.Join(dir, beside, r.Namespace(), strings.ToLower(r.Kind())+"_"+r.Name()+".yaml")
}

// packages is a set of folders that have a Kptfile.
type packages struct {
	top   string
	below map[string]bool
}

func (in Input) packages() packages {
	all := packages{top: in.dir(), below: map[string]bool{}}
	for _, dir := range in.Subpackages {
		all.below[dir] = true
	}
	return all
}

// split returns the folder of the innermost package that holds a file, and the file's path from there.
func (p packages) split(file string) (dir, inside string) {
	dir = path.Dir(file)
	for !p.below[dir] && dir != path.Dir(dir) {
		dir = path.Dir(dir)
	}
	if !p.below[dir] {
		dir = p.top
	}
	return dir, strings.TrimPrefix(file, dir+"/")
}

// PackageOf returns the folder of the package that r is in, and the path of its file from there.
func (p *Pass) PackageOf(r *document.Resource) (dir, inside string) {
	if p.packageSet.below == nil {
		p.packageSet = p.packages()
	}
	return p.packageSet.split(r.Path)
}
