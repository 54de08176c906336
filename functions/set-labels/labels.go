// Package setlabels gives labels to objects, to the templates in them and to their selectors.
package setlabels

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize/fieldspec"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

//go:embed README.md
var readme string

var ruleSelector = finding.Rule{ID: "selector-added", Severity: finding.Warning, Summary: "set-labels gave a selector to a Service that had none."}

// Function is set-labels.
var Function = &function.Function{
	Name:        "set-labels",
	Doc:         readme,
	Repeatable:  true,
	StandsInFor: []function.Image{{Name: "set-labels", Versions: []string{"v0.1", "v0.2"}}},
	Rules:       []finding.Rule{ruleSelector},
	Run:         run,
}

func run(pass *function.Pass) {
	if !pass.Configured("ConfigMap", "SetLabels", "SetLabelConfig") {
		return
	}
	labels, additional, settings := fieldspec.ReadEntries(pass, "labels", "additionalLabelFields", "options")
	options := settings.Section("options", "setSelectorLabels")
	withSelectors := options.Get("setSelectorLabels") == nil || options.Bool("setSelectorLabels")
	if pass.Failed() {
		return
	}
	if len(labels) == 0 {
		reportEmpty(pass)
		return
	}
	old := pass.Pinned("v0.1")
	fields := fieldsOf(old, withSelectors)
	fields.set = append(fields.set, additional...)
	resources := slices.DeleteFunc(pass.Complete(), func(r *document.Resource) bool { return !old && r.LocalConfig() })
	draft := document.NewDraft(pass.Resources)
	for _, written := range resources {
		if withSelectors {
			checkService(pass, written)
		}
		r := draft.Of(written)
		for spec := range fieldspec.For(fields.affinities, r) {
			followPods(pass, r, spec, labels)
		}
		for spec := range fieldspec.For(fields.replaced, r) {
			replace(pass, r, spec, labels, func(fieldspec.Entry, string) bool { return true })
		}
		for spec := range fieldspec.For(fields.set, r) {
			if !labels.Put(pass, r, spec) {
				return
			}
		}
	}
	draft.Commit()
	pass.Summary = fmt.Sprintf("%s on %s", finding.Count(len(labels), "label"), finding.Count(len(resources), "resource"))
}

// reportEmpty fails where the catalog does. Its v0.2 lets a package keep a configuration that is yet to be filled.
func reportEmpty(pass *function.Pass) {
	f := function.ConfigInvalid.New("the configuration gives no label")
	if !pass.Pinned("v0.1") {
		f.Severity = finding.Warning
	}
	pass.Report(pass.Config, nil, f)
}

// replace sets those labels that a selector has already, with a value that is outdated.
func replace(pass *function.Pass, r *document.Resource, spec *fieldspec.Spec, labels fieldspec.Entries, outdated func(label fieldspec.Entry, present string) bool) {
	for selector := range spec.Follow(r) {
		for i, present := range labels.In(selector) {
			if outdated(labels[i], present.Value) {
				labels[i].Set(pass, r, present)
			}
		}
	}
}

// followPods keeps a selector on the workload's own pods. One that names other pods stays.
func followPods(pass *function.Pass, r *document.Resource, spec *fieldspec.Spec, labels fieldspec.Entries) {
	template := spec.Keys[:slices.Index(spec.Keys, "affinity")-1]
	own := document.Get(document.Get(r.Root, template...), "metadata", "labels")
	replace(pass, r, spec, labels, func(label fieldspec.Entry, present string) bool { return present == document.Text(own, label.Key) })
}

func checkService(pass *function.Pass, r *document.Resource) {
	if kinds.Of(r) != (kinds.GroupKind{Kind: "Service"}) || r.LocalConfig() || len(document.Items(r.Root, "spec", "ports")) == 0 {
		return
	}
	selector := document.Get(r.Root, "spec", "selector")
	if (selector == nil || len(selector.Content) == 0) && document.Text(r.Root, "spec", "type") != "ExternalName" {
		pass.Report(r, document.Get(r.Root, "metadata", "name"), ruleSelector.
			New("%s had no selector and gets the labels as one, so it will send traffic to every pod that has them", r).
			WithHint("give it a selector, or exclude it from the step if its endpoints come from elsewhere"))
	}
}
