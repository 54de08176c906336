package function

import (
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// The rules that every function applies.
var (
	InputInvalid    = finding.Rule{ID: "input-invalid", Severity: finding.Error, Summary: "A function's input is not a ResourceList."}
	MetadataInvalid = finding.Rule{ID: "metadata-invalid", Severity: finding.Error, Summary: "An object's metadata has the wrong shape."}
	ConfigInvalid   = finding.Rule{ID: "config-invalid", Severity: finding.Error, Summary: "A function's configuration has an unknown key or a bad value."}
	ConfigApplied   = finding.Rule{ID: "config-applied", Severity: finding.Warning, Summary: "A function's configuration would be applied to the cluster."}
	Failed          = finding.Rule{ID: "function-failed", Severity: finding.Error, Summary: "A function crashed, failed with no result, or gave output that cannot be used."}
	Reported        = finding.Rule{ID: "function-result", Severity: finding.Error, Summary: "A function that is not krmpipe's reported a result."}
	NotChecked      = finding.Rule{ID: "not-checked", Severity: finding.Info, Summary: "A remote base, a Helm chart, a function or the like was left out of the check."}
)

// Rules returns the rules that any function may report besides its own.
func Rules() []finding.Rule {
	return []finding.Rule{InputInvalid, MetadataInvalid, ConfigInvalid, ConfigApplied, document.DuplicateKey, Failed, Reported, NotChecked}
}

// Objects returns the resources that are meant for a cluster: not local configuration,
// Kptfiles, kustomizations, or the patches and configuration that those name.
func (p *Pass) Objects() []*document.Resource {
	if p.objects == nil {
		p.objects = make([]*document.Resource, 0, len(p.Resources))
		for _, r := range p.Resources {
			role := p.Layers().Role(r)
			if role <= kustomization.Resource && !r.LocalConfig() && !r.IsKptfile() && !r.IsKustomization() {
				p.objects = append(p.objects, r)
			}
		}
	}
	return p.objects
}

// Layers tells what the kustomizations among the resources make of the others.
func (p *Pass) Layers() *kustomization.Layers {
	if p.layers == nil {
		p.layers = kustomization.NewLayers(p.Resources)
	}
	return p.layers
}

// checkShapes reports what safe reads would otherwise pass over as merely absent.
func (p *Pass) checkShapes(final bool) {
	for _, r := range p.Resources {
		p.Findings = append(p.Findings, r.DuplicateKeys()...)
	}
	for _, r := range p.Objects() {
		metadata := document.Get(r.Root, "metadata")
		if !p.mapOrAbsent(r, metadata, "metadata") {
			continue
		}
		for _, field := range [...]string{"annotations", "labels"} {
			entries := document.Get(metadata, field)
			if p.mapOrAbsent(r, entries, field) {
				p.checkStrings(r, entries, final)
			}
		}
	}
}

func (p *Pass) mapOrAbsent(r *document.Resource, n *document.Node, field string) bool {
	kind := document.TypeOf(n)
	if kind != document.Map && kind != document.Null {
		p.Report(r, n, MetadataInvalid.New("%s has %s as its %s, where Kubernetes needs a map", r, kind, field).
			WithHint("write `key: value` lines under %s", field))
	}
	return kind == document.Map
}

func (p *Pass) checkStrings(r *document.Resource, entries *document.Node, final bool) {
	for key, value := range document.Fields(entries) {
		kind := document.TypeOf(value)
		if kind == document.String || kind == document.Null {
			continue
		}
		f := MetadataInvalid.New("%s has %s under %q, where Kubernetes accepts only a string", r, kind, key.Value).
			WithHint("put the value in quotes")
		if !final {
			f.Severity = finding.Warning // a later mutator may still repair it
		}
		p.Report(r, value, f)
	}
}

// checkConfigIsLocal looks for the configuration among the objects, where kpt puts a configPath file too.
func (p *Pass) checkConfigIsLocal() {
	config := p.Config
	if config == nil || config.LocalConfig() {
		return
	}
	name := config.Name()
	for _, r := range p.Objects() {
		if r.Name() == name && r.Kind() == config.Kind() && document.Equal(document.Get(r.Root, "data"), document.Get(config.Root, "data")) {
			p.Report(r, document.Get(r.Root, "metadata", "name"), ConfigApplied.
				New("%s configures %s, and would also be applied to the cluster", r, p.function.Name).
				WithHint(`add the annotation %s: "true"`, document.LocalConfigAnnotation))
		}
	}
}
