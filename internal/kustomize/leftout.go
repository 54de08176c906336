package kustomize

import (
	"cmp"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// builtinVersion is the apiVersion of kustomize's own plugins.
const builtinVersion = "builtin"

// An Unbuildable is the error of a build that may be sound, but needs what is never done here.
type Unbuildable struct {
	Needs string
	// sort is what a summary counts it as.
	sort string
	// hint says how to have it checked, or is "".
	hint string
}

func (u Unbuildable) Error() string { return "it needs " + u.Needs }

var (
	errRemote  = Unbuildable{"something remote", "remote base", "pass --allow-network to fetch it, or check out the submodule"}
	errHelm    = Unbuildable{"Helm", "Helm chart", "if you trust the chart, install helm and pass --allow-exec"}
	errPlugin  = Unbuildable{"a plugin or function", "kustomize plugin", "if you trust it, pass --allow-exec or --allow-images; or pipe kustomize build into krmpipe check -"}
	errIgnored = Unbuildable{"a file that git ignores or that a script makes", "uncommitted file", ""}
	errLeftOut = Unbuildable{"what is left out", "unfinished build", ""}
)

// RunsProgram tells Helm and plugins from what only has to be fetched.
func (u Unbuildable) RunsProgram() bool { return u == errHelm || u == errPlugin }

// Gap returns the finding that something, known by a name, is left out for this reason.
func (u Unbuildable) Gap(name string) finding.Finding {
	return function.Unchecked(u.sort, name, "this needs %s, so it is left out of the check", u.Needs).
		WithHint("%s", cmp.Or(u.hint, "to check all of it, pipe kustomize build into krmpipe check -"))
}

// An Outsider is a list entry of a kustomization that is never built here.
type Outsider struct {
	Unbuildable
	Field kustomization.Field
	Entry *document.Node

	plugins []plugin
	// inFolder is set if a kustomization of their own makes the plugins' configurations.
	inFolder bool
}

// makesObjects tells an entry that adds objects from one that may change those that are there.
func (o Outsider) makesObjects() bool {
	return slices.Contains([]kustomization.Field{
		kustomization.Resources, kustomization.Bases, kustomization.Generators, kustomization.HelmCharts, kustomization.HelmChartInflationGenerator,
	}, o.Field)
}

// Outsiders returns the remote bases, Helm charts, plugins and functions that k itself names,
// and the files that are made later. What a patch or a generator reads is left to its step.
func (g *Graph) Outsiders(k *Kustomization) []Outsider {
	var found []Outsider
	for _, link := range k.Links {
		if link.Leads == ToRemote && !link.ReadByStep() {
			found = append(found, Outsider{Unbuildable: errRemote, Field: link.Field, Entry: link.Node})
		} else if g.isMadeLater(link) && !link.ReadByStep() {
			found = append(found, Outsider{Unbuildable: errIgnored, Field: link.Field, Entry: link.Node})
		}
	}
	for _, field := range []kustomization.Field{kustomization.HelmCharts, kustomization.HelmChartInflationGenerator} {
		for _, entry := range k.View.Items(field) {
			found = append(found, Outsider{Unbuildable: errHelm, Field: field, Entry: entry})
		}
	}
	for _, field := range []kustomization.Field{kustomization.Generators, kustomization.Transformers, kustomization.Validators} {
		for _, entry := range k.View.Items(field) {
			o := Outsider{Unbuildable: errPlugin, Field: field, Entry: entry}
			o.inFolder = slices.ContainsFunc(k.Links, func(link Link) bool { return link.Node == entry && link.Base != nil })
			for _, config := range g.configurationsAt(k, entry) {
				if config.APIVersion() != builtinVersion {
					o.plugins = append(o.plugins, plugin{config, k, field, entry})
				} else if config.Kind() == "HelmChartInflationGenerator" {
					o.Unbuildable = errHelm
				}
			}
			if len(o.plugins) > 0 || o.Unbuildable == errHelm {
				found = append(found, o)
			}
		}
	}
	return found
}

// isMadeLater reports a missing file that each user makes, since git ignores it, or that a script does.
func (g *Graph) isMadeLater(link Link) bool {
	r := g.Repository
	return link.Leads == ToNothing && (r.Ignored(link.File, false) || r.Ignored(link.File, true) || !link.ReadByStep() && r.WrittenByScript(link.File))
}

// inlineObjects returns the objects of an entry that is YAML text. They have no path.
func inlineObjects(entry *document.Node) []*document.Resource {
	if text := document.Text(entry); kustomization.Inline(text) {
		if file, err := document.Parse("", []byte(text)); err == nil {
			return file.Resources()
		}
	}
	return nil
}

// configurationsAt returns the objects of an entry: inline, in a file, or in the files of a folder's kustomization.
func (g *Graph) configurationsAt(k *Kustomization, entry *document.Node) []*document.Resource {
	configs := inlineObjects(entry)
	for _, link := range k.Links {
		if link.Node != entry {
			continue
		}
		if link.Base == nil {
			return g.Read(k, link).Resources
		}
		for _, base := range link.Base.Closure() {
			for _, inner := range base.Links {
				if inner.Role == kustomization.Resource {
					configs = append(configs, g.Read(base, inner).Resources...)
				}
			}
		}
	}
	return configs
}

// A swap is what kustomize gets in place of a list's entry. With no text, the entry is left out.
type swap struct {
	field kustomization.Field
	entry *document.Node
	text  string
}

// swapped returns the text of a kustomization with some entries swapped.
func swapped(text []byte, swaps []swap) []byte {
	file, err := document.Parse("", text)
	if err != nil {
		return text
	}
	view := kustomization.View{Root: file.Roots[0]}
	for _, s := range swaps {
		list := view.Get(s.field)
		i := slices.IndexFunc(document.Items(list), func(n *document.Node) bool { return document.Equal(n, s.entry) })
		if i >= 0 && s.text == "" {
			file.Splice(list, i, i+1)
		} else if i >= 0 {
			file.Splice(list, i, i+1, document.NewString(s.text))
		}
	}
	if data, changed, err := file.Bytes(); err == nil && changed {
		return data
	}
	return text
}
