// Package flux follows Flux's Kustomization objects from each cluster's entry point down, builds
// what each of them applies as kustomize-controller would, and finds what would wait for ever.
package flux

import (
	"context"

	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// The rules of Flux's objects.
var (
	DependencyMissing  = finding.Rule{ID: "dependency-missing", Severity: finding.Error, Summary: "The dependsOn of a Flux Kustomization or HelmRelease names nothing."}
	SourceMissing      = finding.Rule{ID: "source-missing", Severity: finding.Error, Summary: "A sourceRef, chartRef or substituteFrom names what nothing makes."}
	HealthCheckMissing = finding.Rule{ID: "health-check-missing", Severity: finding.Error, Summary: "A Flux Kustomization checks the health of an object that is not made."}
	VariableUndefined  = finding.Rule{ID: "variable-undefined", Severity: finding.Warning, Summary: "Flux is to substitute a variable that has no value."}
	Contested          = finding.Rule{ID: "object-contested", Severity: finding.Warning, Summary: "Two Flux Kustomizations apply one object."}
)

// Rules returns the rules of this package.
func Rules() []finding.Rule {
	return []finding.Rule{DependencyMissing, SourceMissing, HealthCheckMissing, VariableUndefined, Contested}
}

const (
	groupSuffix = ".toolkit.fluxcd.io"
	sourceGroup = "source" + groupSuffix
	// bootstrapName is the name and the namespace of what flux bootstrap makes.
	bootstrapName = "flux-system"
)

var (
	kustomizationKind = kinds.GroupKind{Group: "kustomize" + groupSuffix, Kind: "Kustomization"}
	releaseKind       = kinds.GroupKind{Group: "helm" + groupSuffix, Kind: "HelmRelease"}
	generatorKind     = kinds.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}
	instanceKind      = kinds.GroupKind{Group: "fluxcd.controlplane.io", Kind: "FluxInstance"}
)

// Finder makes a unit of each Kustomization of each cluster. It builds them all while it finds
// them, since each build may hold further ones.
type Finder struct{}

// Find implements [units.Finder].
func (Finder) Find(ctx context.Context, s *units.Survey) ([]*units.Unit, error) {
	f := newFleet(s)
	var found []*units.Unit
	for _, entry := range f.entries() {
		c := newCluster(f, entry)
		if err := c.follow(ctx); err != nil {
			return nil, err
		}
		c.checkReferences()
		c.checkCycles()
		c.checkHealthChecks()
		c.checkOwners()
		found = append(found, c.units()...)
	}
	for _, u := range found {
		s.Claim(u.Files)
	}
	for _, object := range f.kustomizations {
		if dir := f.dirOf(object); dir != "" && !s.Claimed(object.Path) {
			s.MarkDormant(dir)
		}
	}
	s.Unrestricted = s.Unrestricted || len(found) > 0
	return found, nil
}

// spec returns a node below an object's spec, or nil. The object may be nil.
func spec(object *document.Resource, keys ...string) *document.Node {
	if object == nil {
		return nil
	}
	return document.Get(document.Get(object.Root, "spec"), keys...)
}
