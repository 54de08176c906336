// Package index knows the objects that are applied together: their identities, their kinds,
// and the places where one names another.
package index

import (
	"slices"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Options is what is known of some resources beyond their text.
type Options struct {
	// Namespace is what the applier gives to an object that has none, or "".
	Namespace string
	// Scopes beats all other knowledge of a kind's scope.
	Scopes map[kinds.GroupKind]kinds.Scope
	// CRDs yield to those among the resources, and Configured yields to both.
	CRDs       []*document.Resource
	Configured kinds.Definitions
}

// An Index answers questions about one set of resources. Each part is worked out when it is first
// asked for, and does not follow later edits. It is safe for concurrent use. Callers must not
// change the slices that it returns.
type Index struct {
	resources  []*document.Resource
	options    Options
	layers     func() *kustomization.Layers
	objects    func() []*document.Resource
	catalog    func() *kinds.Catalog
	ids        func() map[*document.Resource]ID
	byID       func() map[ID]*document.Resource
	byName     func() map[place][]*document.Resource
	references func() map[*document.Resource][]Reference
	needs      func() map[*document.Resource][]Need
	stock      func() *Stock
}

// New returns the index of the resources. It reads nothing yet.
func New(resources []*document.Resource, options Options) *Index {
	x := &Index{resources: resources, options: options}
	x.layers = sync.OnceValue(func() *kustomization.Layers { return kustomization.NewLayers(resources) })
	x.objects = sync.OnceValue(x.findObjects)
	x.catalog = sync.OnceValue(func() *kinds.Catalog {
		return kinds.New(slices.Concat(resources, options.CRDs), options.Scopes).With(options.Configured)
	})
	x.ids = sync.OnceValue(x.identify)
	x.byID = sync.OnceValue(x.sortByID)
	x.byName = sync.OnceValue(x.sortByName)
	x.references = sync.OnceValue(func() map[*document.Resource][]Reference { return collect(x, find) })
	x.needs = sync.OnceValue(func() map[*document.Resource][]Need { return collect(x, x.findNeeds) })
	x.stock = sync.OnceValue(x.takeStock)
	return x
}

// Objects returns the resources that are meant for a cluster: not local configuration,
// Kptfiles, kustomizations, or the patches and configuration that those name.
func (x *Index) Objects() []*document.Resource { return x.objects() }

// Layers tells what the kustomizations among the resources make of the others.
func (x *Index) Layers() *kustomization.Layers { return x.layers() }

// Kinds returns what is known of kinds, from the tables and from the resources.
func (x *Index) Kinds() *kinds.Catalog { return x.catalog() }

// ID returns the identity that a resource has once it is applied.
func (x *Index) ID(r *document.Resource) ID {
	if id, ok := x.ids()[r]; ok {
		return id
	}
	return x.applied(IDOf(r))
}

// Get returns the first object with an identity, or nil.
func (x *Index) Get(id ID) *document.Resource { return x.byID()[id] }

// IsObject reports whether r is among [Index.Objects].
func (x *Index) IsObject(r *document.Resource) bool {
	_, ok := x.ids()[r]
	return ok
}

// Named returns the resources with a name, local ones too, in their order.
func (x *Index) Named(name string) []*document.Resource { return x.byName()[place{name: name}] }

// NamedIn returns those of [Index.Named] that are applied to a namespace.
func (x *Index) NamedIn(namespace, name string) []*document.Resource {
	if namespace == "" {
		return nil
	}
	return x.byName()[place{namespace, name}]
}

// References returns the references of an object that name a namespace, or could.
func (x *Index) References(r *document.Resource) []Reference { return x.references()[r] }

// Needs returns the references of an object to what it does not work without.
func (x *Index) Needs(r *document.Resource) []Need { return x.needs()[r] }

// Stock returns what a cluster holds once the objects are applied.
func (x *Index) Stock() *Stock { return x.stock() }

func (x *Index) findObjects() []*document.Resource {
	objects := make([]*document.Resource, 0, len(x.resources))
	for _, r := range x.resources {
		if x.Layers().Role(r) <= kustomization.Resource && !r.LocalConfig() && !r.IsKptfile() && !r.IsKustomization() {
			objects = append(objects, r)
		}
	}
	return objects
}

func (x *Index) applied(id ID) ID {
	if x.Kinds().Scope(id.GroupKind) == kinds.Cluster {
		id.Namespace = ""
	} else if id.Namespace == "" {
		id.Namespace = x.options.Namespace
	}
	return id
}

func (x *Index) identify() map[*document.Resource]ID {
	ids := make(map[*document.Resource]ID, len(x.Objects()))
	for _, r := range x.Objects() {
		ids[r] = x.applied(IDOf(r))
	}
	return ids
}

func (x *Index) sortByID() map[ID]*document.Resource {
	byID := make(map[ID]*document.Resource, len(x.Objects()))
	for _, r := range slices.Backward(x.Objects()) {
		byID[x.ID(r)] = r
	}
	return byID
}

func (x *Index) sortByName() map[place][]*document.Resource {
	byName := map[place][]*document.Resource{}
	for _, r := range x.resources {
		id := x.ID(r)
		anywhere, here := place{name: id.Name}, place{id.Namespace, id.Name}
		byName[anywhere] = append(byName[anywhere], r)
		if here != anywhere {
			byName[here] = append(byName[here], r)
		}
	}
	return byName
}

func collect[T any](x *Index, find func(r *document.Resource, namespace string) []T) map[*document.Resource][]T {
	all := map[*document.Resource][]T{}
	for _, r := range x.Objects() {
		if found := find(r, x.ID(r).Namespace); len(found) > 0 {
			all[r] = found
		}
	}
	return all
}
