package function

import (
	"maps"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// NewIndex returns an index of the input. Validators may share it for as long as nothing edits the resources.
func (in Input) NewIndex() *index.Index {
	return index.New(in.Resources, index.Options{Namespace: in.Target.Namespace, Scopes: in.Known.Scopes, CRDs: in.Known.CRDs, Configured: in.Known.Configured})
}

// Index returns the index of the input. A mutator's is its own, and does not follow its edits.
func (p *Pass) Index() *index.Index {
	if p.index == nil && p.function.Validator {
		p.index = p.Shared
	}
	if p.index == nil {
		p.index = p.NewIndex()
	}
	return p.index
}

// Objects returns the resources that are meant for a cluster. The caller must not change the slice.
func (p *Pass) Objects() []*document.Resource { return p.Index().Objects() }

// DeclareScopes makes the index take the scopes of the function's configuration before all others.
func (p *Pass) DeclareScopes(declared map[kinds.GroupKind]kinds.Scope) {
	if len(declared) == 0 {
		return
	}
	scopes := map[kinds.GroupKind]kinds.Scope{}
	maps.Copy(scopes, p.Known.Scopes)
	maps.Copy(scopes, declared)
	p.Known.Scopes, p.Shared, p.index = scopes, nil, nil
}

// Complete returns the resources that kpt shows to a function, in a new slice: all but the
// kustomizations that have no apiVersion or kind.
func (in Input) Complete() []*document.Resource {
	return slices.DeleteFunc(slices.Clone(in.Resources), func(r *document.Resource) bool {
		return document.IsKustomizationFile(r.Path) && (r.Kind() == "" || r.APIVersion() == "")
	})
}
