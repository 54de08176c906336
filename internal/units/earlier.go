package units

import (
	"fmt"
	"slices"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// SharedBuilds lets the survey of an earlier commit take over the builds that the finders of
// the present one have made, where nothing that they are made of has changed.
type SharedBuilds struct {
	// Unchanged reports whether some files are the same at both commits.
	Unchanged func(files []string) bool
	// Offering is set while the finders of the present commit run.
	Offering bool

	builds sync.Map
}

// buildPartly is [kustomize.Graph.BuildPartly], with the builds that the survey shares.
func (s *Survey) buildPartly(k *kustomize.Kustomization) (*kustomize.Build, error) {
	shared := s.Shared
	if shared == nil || !shared.Offering && !s.Earlier || !shared.Unchanged(k.Files()) || slices.ContainsFunc(k.Closure(), mayReadMore) {
		return s.Graph.BuildPartly(k)
	}
	key := buildKey(k)
	if known, ok := shared.builds.Load(key); ok && s.Earlier {
		return known.(*kustomize.Build), nil
	}
	built, err := s.Graph.BuildPartly(k)
	if err == nil && !s.Earlier {
		shared.builds.Store(key, built)
	}
	return built, err
}

// mayReadMore reports a kustomization whose build may depend on files that it does not name itself.
func mayReadMore(k *kustomize.Kustomization) bool {
	return k.View.Has(kustomization.Generators, kustomization.Transformers, kustomization.Validators, kustomization.HelmCharts)
}

// buildKey also tells apart the drafts that say the same, and were written in different files.
func buildKey(k *kustomize.Kustomization) string {
	var writers []string
	for n := range document.Nodes(k.Resource.Root) {
		writers = append(writers, k.Resource.PlaceOf(n).File)
	}
	return fmt.Sprintf("%q %q %q", k.Data, slices.Compact(writers), k.Files())
}
