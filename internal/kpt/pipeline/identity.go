package pipeline

import (
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// An IdentityChange is an object that a cluster no longer knows as the same after a render, so
// that applying the package prunes the old one.
type IdentityChange struct {
	Old index.ID
	// New is nil if nothing has taken its place.
	New *index.ID
}

// An object is the identity and the place of a resource that is meant for a cluster.
type object struct {
	id   index.ID
	path string
	at   int
}

func objectsOf(resources []*document.Resource) []object {
	objects := make([]object, 0, len(resources))
	for _, r := range resources {
		id := index.IDOf(r)
		if id.Name != "" && !r.LocalConfig() && !r.IsKptfile() && !r.IsKustomization() {
			objects = append(objects, object{id, r.Path, r.Index})
		}
	}
	return objects
}

// IdentityChanges returns the objects that the render renamed, moved to another namespace or removed, in order.
func (r *Result) IdentityChanges() []IdentityChange {
	after := objectsOf(r.Resources)
	if slices.Equal(r.before, after) {
		return nil
	}
	gone, appeared := without(r.before, after), without(after, r.before)
	changes := make([]IdentityChange, len(gone))
	for i, o := range gone {
		changes[i].Old = o.id
	}
	// An object is known again by its name, or else by its place, with or without its kind.
	taken, unpaired := make([]bool, len(appeared)), min(len(gone), len(appeared))
	for _, likeness := range []func(object) object{
		func(o object) object { o.id.Namespace, o.at = "", 0; return o },
		func(o object) object { o.id.Namespace, o.id.Name = "", ""; return o },
		func(o object) object { o.id.Namespace, o.path, o.at = "", "", 0; return o },
		func(o object) object { return object{index.ID{Name: o.id.Name}, o.path, o.at} },
	} {
		if unpaired == 0 {
			break
		}
		free := make(map[object][]int, unpaired)
		for j, o := range appeared {
			if !taken[j] {
				key := likeness(o)
				free[key] = append(free[key], j)
			}
		}
		for i, o := range gone {
			key := likeness(o)
			if like := free[key]; changes[i].New == nil && len(like) > 0 {
				changes[i].New, taken[like[0]] = &appeared[like[0]].id, true
				free[key] = like[1:]
				unpaired--
			}
		}
	}
	return changes
}

// without returns the objects whose identity none of others has.
func without(objects, others []object) []object {
	present := make(map[index.ID]bool, len(others))
	for _, o := range others {
		present[o.id] = true
	}
	rest := make([]object, 0, len(objects))
	for _, o := range objects {
		if !present[o.id] {
			rest = append(rest, o)
		}
	}
	return rest
}
