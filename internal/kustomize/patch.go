package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
)

func (s *step) isPatch() bool {
	return strings.HasPrefix(string(s.field), string(kustomization.Patches))
}

func (s *step) patch(plugin resmap.TransformerPlugin, objects resmap.ResMap) error {
	watched := &watchedObjects{ResMap: objects, step: s}
	err := plugin.Transform(watched)
	for _, res := range watched.found {
		if len(watched.stashed) > 0 && !res.IsNilOrEmpty() {
			watched.stashed.restore(res.YNode())
		}
	}
	s.secret = slices.ContainsFunc(watched.found, func(res *resource.Resource) bool { return res.GetKind() == "Secret" })
	if err != nil {
		// A step that was left out may have made the field that this one needs.
		s.skipped = s.LacksSteps && len(watched.found) > 0
		return err
	}
	s.follow(watched.found)
	return nil
}

// watchedObjects notes which objects a patch finds.
type watchedObjects struct {
	resmap.ResMap
	step    *step
	found   []*resource.Resource
	stashed stash
}

func (w *watchedObjects) take(found ...*resource.Resource) {
	w.found = append(w.found, found...)
	if w.step.reachesSchemas() {
		w.step.graph.inflate(found)
	}
}

func (w *watchedObjects) Select(target types.Selector) ([]*resource.Resource, error) {
	found, err := w.ResMap.Select(target)
	if err == nil {
		w.take(found...)
		w.step.matchTarget(target, w.ResMap, len(found) > 0)
	}
	if len(found) > 0 {
		pointers := w.step.pointers()
		for i := 0; pointers != nil && i < len(found); i++ {
			w.stashed.take(found[i].YNode(), pointers)
		}
	}
	return found, err
}

//nolint:revive // the name is kustomize's
func (w *watchedObjects) GetById(id resid.ResId) (*resource.Resource, error) {
	w.step.sought = &id
	found, err := w.ResMap.GetById(id)
	if err == nil {
		w.take(found)
	} else if w.step.lacksInput() && len(w.GetMatchingResourcesByAnyId(id.Equals)) == 0 {
		// The patch is for an object that was left out. A stand-in lets the patches after it run.
		standIn, metadata := document.NewStrings("apiVersion", id.ApiVersion(), "kind", id.Kind), document.NewStrings("name", id.Name, "namespace", id.Namespace)
		document.Add(standIn, "metadata", metadata)
		return w.step.helpers.ResmapFactory().RF().FromBytes(document.Encode(standIn))
	}
	return found, err
}
