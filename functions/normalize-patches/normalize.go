// Package normalizepatches repairs and modernises the kustomizations among its input.
package normalizepatches

import (
	_ "embed"
	"path"
	"regexp"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/migrate"
)

//go:embed README.md
var readme string

var ruleBlind = finding.Rule{ID: "kustomization-unseen", Severity: finding.Warning, Summary: "normalize-patches runs under kustomize, which shows it no kustomization."}

// Function is normalize-patches.
var Function = &function.Function{
	Name:  "normalize-patches",
	Doc:   readme,
	Rules: []finding.Rule{migrate.BareString, migrate.Deprecated, ruleBlind},
	Run:   run,
}

func run(pass *function.Pass) {
	reportOnly := pass.Settings("reportOnly").Bool("reportOnly")
	if pass.Failed() {
		return
	}
	if pass.FromKustomize {
		pass.Report(nil, nil, ruleBlind.New("kustomize shows functions no kustomization, so normalize-patches can do nothing here").
			WithHint("run krmpipe fix instead"))
		return
	}
	around := surroundings(pass.Resources)
	for _, r := range around.Users {
		rewrites, rest := migrate.Survey(r)
		pass.Findings = append(pass.Findings, rest...)
		var fields []migrate.Field
		for _, w := range rewrites {
			if f, stays := judge(w, r, around, reportOnly); stays {
				pass.Report(nil, nil, f)
			} else {
				fields = append(fields, w.Field)
			}
		}
		if len(fields) == 0 {
			continue
		}
		if err := r.Rewrite(func(text []byte) ([]byte, error) { return migrate.Apply(text, fields...) }); err != nil {
			pass.Report(nil, nil, rewrites[0].Declined(err.Error()))
		}
	}
	pass.Summary = finding.Count(len(around.Users), "kustomization") + " checked"
}

// judge returns the finding for a field that is to stay.
func judge(w migrate.Rewrite, r *document.Resource, around migrate.Surroundings, reportOnly bool) (finding.Finding, bool) {
	if reportOnly {
		return w.Finding, true
	}
	if obstacle := w.Obstacle(around); obstacle != "" {
		return w.Declined(obstacle), true
	}
	if doubt := w.Doubt(around); doubt != "" {
		return w.Declined(doubt).WithHint("run krmpipe fix, which compares the builds"), true
	}
	text, err := r.Text()
	if w.Field == migrate.StrategicMerge && mayEndInHiddenEntries(r, text) {
		return w.Declined("kpt holds back the comments at the end of a file, where this scaffold may have more entries").
			WithHint("run krmpipe fix, which sees the whole file"), true
	}
	if err == nil {
		_, err = migrate.Apply(text, w.Field)
	}
	if err != nil {
		return w.Declined(err.Error()), true
	}
	return finding.Finding{}, false
}

// mayEndInHiddenEntries reports a scaffold, sent by kpt, whose last key is patchesStrategicMerge.
// A commented-out entry that stayed bare under a renamed key would fail once it is enabled.
func mayEndInHiddenEntries(r *document.Resource, text []byte) bool {
	key, list := document.EntryFold(r.Root, string(migrate.StrategicMerge))
	for other := range document.Fields(r.Root) {
		if other.Line > key.Line && other.Value != "metadata" {
			return false
		}
	}
	isScaffold := len(list.Content) == 0 || regexp.MustCompile(`(?m)^ *# ?[-+]`).Match(text)
	return isScaffold && r.Annotation(function.IDAnnotation) != nil
}

// surroundings takes every kustomization for a user of every other, which errs on the safe side.
func surroundings(resources []*document.Resource) migrate.Surroundings {
	files := map[string][]*document.Node{}
	around := migrate.Surroundings{
		Documents:      func(file string) []*document.Node { return files[file] },
		Kustomizations: map[string]*document.Resource{},
	}
	for _, r := range resources {
		if files[r.Path] = append(files[r.Path], r.Root); r.IsKustomization() {
			around.Kustomizations[path.Dir(r.Path)], around.Users = r, append(around.Users, r)
		}
	}
	return around
}
