// Package kustomization reads kustomization files.
package kustomization

import "github.com/krmpipe/krmpipe/pkg/document"

// A Field is a top-level key of a kustomization, in its documented spelling.
type Field string

// The fields of sigs.k8s.io/kustomize/api/types.Kustomization. A test compares the two.
const (
	APIVersion                  Field = "apiVersion"
	Kind                        Field = "kind"
	Metadata                    Field = "metadata"
	OpenAPI                     Field = "openapi"
	NamePrefix                  Field = "namePrefix"
	NameSuffix                  Field = "nameSuffix"
	Namespace                   Field = "namespace"
	CommonLabels                Field = "commonLabels"
	Labels                      Field = "labels"
	CommonAnnotations           Field = "commonAnnotations"
	PatchesStrategicMerge       Field = "patchesStrategicMerge"
	PatchesJSON6902             Field = "patchesJson6902"
	Patches                     Field = "patches"
	Images                      Field = "images"
	ImageTags                   Field = "imageTags"
	Replacements                Field = "replacements"
	Replicas                    Field = "replicas"
	Vars                        Field = "vars"
	SortOptions                 Field = "sortOptions"
	Resources                   Field = "resources"
	Components                  Field = "components"
	CRDs                        Field = "crds"
	Bases                       Field = "bases"
	ConfigMapGenerator          Field = "configMapGenerator"
	SecretGenerator             Field = "secretGenerator"
	HelmGlobals                 Field = "helmGlobals"
	HelmCharts                  Field = "helmCharts"
	HelmChartInflationGenerator Field = "helmChartInflationGenerator"
	GeneratorOptions            Field = "generatorOptions"
	Configurations              Field = "configurations"
	Generators                  Field = "generators"
	Transformers                Field = "transformers"
	Validators                  Field = "validators"
	BuildMetadata               Field = "buildMetadata"
)

// Keys returns the top-level keys that a kustomization may have.
func Keys() []string {
	var keys []string
	for _, field := range [...]Field{
		APIVersion, Kind, Metadata, OpenAPI, NamePrefix, NameSuffix, Namespace, CommonLabels, Labels, CommonAnnotations,
		PatchesStrategicMerge, PatchesJSON6902, Patches, Images, ImageTags, Replacements, Replicas, Vars, SortOptions,
		Resources, Components, CRDs, Bases, ConfigMapGenerator, SecretGenerator, HelmGlobals, HelmCharts,
		HelmChartInflationGenerator, GeneratorOptions, Configurations, Generators, Transformers, Validators, BuildMetadata,
	} {
		keys = append(keys, string(field))
	}
	return keys
}

// FileNames returns the three names of a kustomization file.
func FileNames() []string {
	return []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
}

// ListsPlugins reports whether the field's entries configure plugins and functions.
func (f Field) ListsPlugins() bool { return f == Generators || f == Transformers || f == Validators }

// A View reads a kustomization as kustomize does, with its keys in any letter case. Root may be nil.
type View struct{ Root *document.Node }

// Entry returns a field's key and value as they are written, or nil for both.
func (v View) Entry(field Field) (key, value *document.Node) {
	return document.EntryFold(v.Root, string(field))
}

// Get returns a field's value, or nil.
func (v View) Get(field Field) *document.Node { return document.GetFold(v.Root, string(field)) }

// Text returns a field's scalar, or "".
func (v View) Text(field Field) string { return document.Text(v.Get(field)) }

// Items returns the entries of the fields' lists, one list after the other.
func (v View) Items(fields ...Field) []*document.Node {
	var items []*document.Node
	for _, field := range fields {
		items = append(items, document.Items(v.Get(field))...)
	}
	return items
}

// Has reports whether any of the fields is there.
func (v View) Has(fields ...Field) bool {
	for _, field := range fields {
		if v.Get(field) != nil {
			return true
		}
	}
	return false
}
