package kustomize

import (
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/kustomize/migrate"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// Surroundings returns what a rewrite can see around a kustomization on which the users build.
func (g *Graph) Surroundings(users ...*Kustomization) migrate.Surroundings {
	around := migrate.Surroundings{Documents: g.documents, Kustomization: g.resourceAt}
	var readable []*document.Resource
	for _, user := range users {
		if user.Resource != nil {
			readable = append(readable, user.Resource)
		}
	}
	return around.UsedBy(readable)
}

// documents returns those of a file that the kustomization in dir may read, or nil.
func (g *Graph) documents(dir, name string) []*document.Node {
	if doc, _ := g.Repository.ReadFor(dir, name).Document(); doc != nil {
		return append([]*document.Node{}, doc.Roots...)
	}
	return nil
}

// resourceAt returns the kustomization in a folder if it has been added, or nil.
func (g *Graph) resourceAt(dir string) *document.Resource {
	for _, base := range kustomization.FileNames() {
		if k := g.byName[g.Repository.Name(path.Join(dir, base))]; k != nil {
			return k.Resource
		}
	}
	return nil
}

// IsReadAsData reports whether a generator puts the very text of the kustomization into an object.
func (k *Kustomization) IsReadAsData() bool {
	return slices.ContainsFunc(k.Users, func(user *Kustomization) bool {
		return slices.ContainsFunc(user.Links, func(link Link) bool { return link.Base == k && link.File == k.Path })
	})
}
