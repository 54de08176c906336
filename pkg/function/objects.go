package function

import (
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
	return []finding.Rule{InputInvalid, MetadataInvalid, ConfigInvalid, ConfigApplied, document.DuplicateKey, document.OverLimit, Failed, Reported, NotChecked}
}

// checkShapes reports what safe reads would otherwise pass over as merely absent.
func (p *Pass) checkShapes() {
	for _, r := range p.Resources {
		p.Findings = append(p.Findings, r.DuplicateKeys()...)
	}
	// Most runs find nothing, and so need not work out which resources are objects.
	for _, r := range p.Resources {
		before := len(p.Findings)
		p.CheckMetadataShape(r)
		if len(p.Findings) > before && !p.Index().IsObject(r) {
			p.Findings = p.Findings[:before]
		}
	}
}

// CheckMetadataShape reports metadata, labels and annotations of the wrong type. Every run does so for [Pass.Objects].
func (p *Pass) CheckMetadataShape(r *document.Resource) {
	metadata := document.Get(r.Root, "metadata")
	if !p.mapOrAbsent(r, metadata, "metadata") {
		return
	}
	for _, field := range [...]string{"annotations", "labels"} {
		entries := document.Get(metadata, field)
		if p.mapOrAbsent(r, entries, field) {
			p.checkStrings(r, entries)
		}
	}
}

func (p *Pass) mapOrAbsent(r *document.Resource, n *document.Node, field string) bool {
	kind := document.TypeOf(n)
	if kind != document.Map && kind != document.Null && !p.Target.Excuses(n) {
		p.Report(r, n, p.Target.UnlessUnfinished(MetadataInvalid.New("%s has %s as its %s, where Kubernetes needs a map", r, kind, field).
			WithHint("write `key: value` lines under %s", field)))
	}
	return kind == document.Map
}

func (p *Pass) checkStrings(r *document.Resource, entries *document.Node) {
	for key, value := range document.Fields(entries) {
		kind := document.TypeOf(value)
		if kind == document.String || kind == document.Null || p.Target.Excuses(value) {
			continue
		}
		f := MetadataInvalid.New("%s has %s under %q, where Kubernetes accepts only a string", r, kind, key.Value).
			WithHint("put the value in quotes")
		if kind != document.List && kind != document.Map {
			f = f.WithFix(r.SetEdit(value, document.Text(value)))
		}
		if !p.function.Validator {
			f.Severity = finding.Warning // a later mutator may still repair it
		}
		p.Report(r, value, p.Target.UnlessUnfinished(f))
	}
}
