package check

import (
	"maps"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

const crdKind = "CustomResourceDefinition"

// learnKinds reads the configured CRDs and all those of the repository, once for all units.
// It returns the faults of the configured files.
func (c *checker) learnKinds() (faults []finding.Finding, err error) {
	c.known, faults, err = c.Config.Known(c.survey.Repository)
	if err != nil {
		return nil, err
	}
	found := crdsIn(c.survey.Mentioning(crdKind))
	c.known.Repository, c.known.Scopes = kinds.Define(found), kinds.ScopesIn(found)
	maps.DeleteFunc(c.known.Scopes, func(kind kinds.GroupKind, _ kinds.Scope) bool {
		return len(kinds.ScopesIn(c.known.Configured.Of(kind))) > 0
	})
	maps.Copy(c.known.Scopes, c.Config.Scopes)
	return faults, nil
}

func crdsIn(files []*tree.File) []*document.Resource {
	var crds []*document.Resource
	for _, file := range files {
		for _, r := range file.Resources {
			if r.Kind() == crdKind {
				crds = append(crds, r)
			}
		}
	}
	return crds
}
