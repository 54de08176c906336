package kustomization

import (
	"path"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// Layers knows the role that the kustomizations among some resources give to each file.
type Layers struct {
	roles map[string]Role
	// placed holds the files and folders whose objects get a namespace from a kustomization.
	placed map[string]bool
}

// NewLayers reads the kustomizations among the resources.
func NewLayers(resources []*document.Resource) *Layers {
	l := &Layers{roles: map[string]Role{}, placed: map[string]bool{}}
	below := map[string][]string{}
	var placing []string
	for _, r := range resources {
		if !r.IsKustomization() {
			continue
		}
		dir := path.Dir(r.Path)
		for _, use := range Uses(r.Root) {
			file := path.Join(dir, use.Path)
			if l.roles[file] != Resource {
				l.roles[file] = use.Role
			}
			if use.Role == Resource {
				below[dir] = append(below[dir], file)
			}
		}
		if (View{r.Root}).Text(Namespace) != "" {
			placing = append(placing, dir)
		}
	}
	for i := 0; i < len(placing); i++ {
		if !l.placed[placing[i]] {
			l.placed[placing[i]], placing = true, append(placing, below[placing[i]]...)
		}
	}
	return l
}

// Role returns the role of the file that r came from.
func (l *Layers) Role(r *document.Resource) Role { return l.roles[r.Path] }

// Placed reports whether a kustomization sets the namespace of r.
func (l *Layers) Placed(r *document.Resource) bool { return l.placed[r.Path] }
