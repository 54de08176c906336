package kustomize

import (
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// An Outsider is a list entry of a kustomization that is never built here.
type Outsider struct {
	Unbuildable
	// Field is the key of the list.
	Field string
	Entry *document.Node
	// Plugins holds the configurations of the plugins and functions that the entry names.
	Plugins []*document.Resource
}

// Outsiders returns the remote bases, Helm charts, plugins and functions that k itself names.
func (g *Graph) Outsiders(k *Kustomization) []Outsider {
	if k.Resource == nil {
		return nil
	}
	var found []Outsider
	for _, link := range k.Links {
		if kustomization.Remote(link.Path) {
			found = append(found, Outsider{Unbuildable: errRemote, Field: link.Field, Entry: link.Node})
		}
	}
	for _, field := range []string{"helmCharts", "helmChartInflationGenerator"} {
		for _, entry := range document.Items(document.GetFold(k.Resource.Root, field)) {
			found = append(found, Outsider{Unbuildable: errHelm, Field: field, Entry: entry})
		}
	}
	for _, field := range []string{"generators", "transformers", "validators"} {
		for _, entry := range document.Items(document.GetFold(k.Resource.Root, field)) {
			o := Outsider{Unbuildable: errPlugin, Field: field, Entry: entry}
			for _, config := range g.pluginsAt(k, entry) {
				if config.APIVersion() != "builtin" {
					o.Plugins = append(o.Plugins, config)
				} else if config.Kind() == "HelmChartInflationGenerator" {
					o.Unbuildable = errHelm
				}
			}
			if len(o.Plugins) > 0 || o.Unbuildable == errHelm {
				found = append(found, o)
			}
		}
	}
	return found
}

// pluginsAt returns the objects of an entry: inline, in a file, or in the files of a folder's kustomization.
func (g *Graph) pluginsAt(k *Kustomization, entry *document.Node) []*document.Resource {
	if text := document.Text(entry); kustomization.Inline(text) {
		if file, err := document.Parse("", []byte(text)); err == nil {
			return file.Resources()
		}
	}
	var configs []*document.Resource
	for _, link := range k.Links {
		if link.Node != entry || kustomization.Remote(link.Path) {
			continue
		}
		if link.Base == nil {
			return g.Read(link.File).Resources
		}
		for _, base := range link.Base.Closure() {
			for _, inner := range base.Links {
				if inner.Role == kustomization.Resource && inner.Base == nil {
					configs = append(configs, g.Read(inner.File).Resources...)
				}
			}
		}
	}
	return configs
}
