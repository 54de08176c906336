package check

import (
	"maps"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

const crdKind = "CustomResourceDefinition"

// learnKinds reads the configured CRDs, and takes the scope of kinds from any CRD in the
// repository. It returns the faults of the configured files.
func (c *checker) learnKinds() (faults []finding.Finding, err error) {
	files, err := c.Config.ReadCRDs()
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		faults = append(faults, file.Findings...)
	}
	c.known.CRDs = crdsIn(files)
	c.known.Scopes = kinds.ScopesIn(crdsIn(c.survey.Mentioning(crdKind)))
	for kind := range kinds.ScopesIn(c.known.CRDs) {
		delete(c.known.Scopes, kind)
	}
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
