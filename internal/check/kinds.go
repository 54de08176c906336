package check

import (
	"maps"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

const crdKind = "CustomResourceDefinition"

// learnKinds reads the configured CRDs and all those of the repository, once for all units.
// It returns the faults of the configured files.
func (c *checker) learnKinds() (faults []finding.Finding, err error) {
	files, err := c.Config.ReadCRDs()
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		faults = append(faults, file.Findings...)
	}
	schemas, err := c.Config.SchemaFolders()
	if err != nil {
		return nil, err
	}
	configured, found := crdsIn(files), crdsIn(c.survey.Mentioning(crdKind))
	c.known = function.Known{
		Scopes:     kinds.ScopesIn(found),
		Configured: kinds.Define(configured),
		Repository: kinds.Define(found),
		Schemas:    schemas,
		Memo:       &function.Memo{},
	}
	for kind := range kinds.ScopesIn(configured) {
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
