// Package normalizepatches repairs and modernises the kustomizations among its input.
package normalizepatches

import (
	_ "embed"
	"path"
	"regexp"

	"github.com/krmpipe/krmpipe/internal/kustomize/migrate"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

//go:embed README.md
var readme string

var ruleBlind = finding.Rule{ID: "kustomization-unseen", Severity: finding.Warning, Summary: "normalize-patches runs under kustomize, which shows it no kustomization."}

// Function is normalize-patches.
var Function = &function.Function{
	Name:       "normalize-patches",
	Doc:        readme,
	Repeatable: true,
	Rules:      []finding.Rule{migrate.BareString, migrate.Deprecated, ruleBlind},
	Run:        run,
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
	kustomizations, around := survey(pass.Resources)
	for _, r := range kustomizations {
		rewrites, rest := migrate.Survey(r)
		pass.Findings = append(pass.Findings, rest...)
		var safe []migrate.Rewrite
		for _, w := range rewrites {
			if f, stays := judge(w, r, around, reportOnly); stays {
				pass.Report(nil, nil, f)
			} else {
				safe = append(safe, w)
			}
		}
		if len(safe) == 0 {
			continue
		}
		if err := r.Rewrite(func(text []byte) ([]byte, error) { return apply(pass, text, safe) }); err != nil {
			pass.Report(nil, nil, safe[0].Declined(err.Error()))
		}
	}
	pass.Summary = finding.Count(len(kustomizations), "kustomization") + " checked"
}

// apply makes the rewrites that the text allows, and reports the others.
func apply(pass *function.Pass, text []byte, rewrites []migrate.Rewrite) ([]byte, error) {
	var all, possible []migrate.Field
	for _, w := range rewrites {
		all = append(all, w.Field)
	}
	if rewritten, err := migrate.Apply(text, all...); err == nil {
		return rewritten, nil
	}
	for _, w := range rewrites {
		if _, err := migrate.Apply(text, w.Field); err != nil {
			pass.Report(nil, nil, w.Declined(err.Error()))
		} else {
			possible = append(possible, w.Field)
		}
	}
	return migrate.Apply(text, possible...)
}

// judge returns the finding for a field that is to stay.
func judge(w migrate.Rewrite, r *document.Resource, around migrate.Surroundings, reportOnly bool) (finding.Finding, bool) {
	if obstacle := w.Obstacle(around); obstacle != "" {
		return w.Declined(obstacle), true
	}
	if risk := w.Risk(around); risk != "" {
		return w.Declined(risk).WithHint("compare the builds when you rewrite it, as krmpipe fix does"), true
	}
	if reportOnly {
		return w.Finding, true
	}
	if w.Field == migrate.StrategicMerge && mayEndInHiddenEntries(r) {
		return w.Declined("kpt holds back the comments at the end of a file, where this scaffold may have more entries").
			WithHint("run krmpipe fix, which sees the whole file"), true
	}
	return finding.Finding{}, false
}

// commentedEntry matches a commented-out entry or a scaffold marker.
var commentedEntry = regexp.MustCompile(`(?m)^ *# ?[-+]`)

// mayEndInHiddenEntries reports a scaffold, sent by kpt, whose last key is patchesStrategicMerge.
// A commented-out entry that stayed bare under a renamed key would fail once it is enabled.
func mayEndInHiddenEntries(r *document.Resource) bool {
	if r.Annotation(function.IDAnnotation) == nil {
		return false
	}
	key, list := document.EntryFold(r.Root, string(migrate.StrategicMerge))
	for other := range document.Fields(r.Root) {
		if other.Line > key.Line && other.Value != "metadata" {
			return false
		}
	}
	text, err := r.Text()
	return len(list.Content) == 0 || err == nil && commentedEntry.Match(text)
}

// survey takes every kustomization for a user of every other, which errs on the safe side.
func survey(resources []*document.Resource) (kustomizations []*document.Resource, around migrate.Surroundings) {
	files := map[string][]*document.Node{}
	byDir := map[string]*document.Resource{}
	around = migrate.Surroundings{
		Documents:     func(_, file string) []*document.Node { return files[file] },
		Kustomization: func(dir string) *document.Resource { return byDir[dir] },
	}
	for _, r := range resources {
		files[r.Path] = append(files[r.Path], r.Root)
		if r.IsKustomization() {
			byDir[path.Dir(r.Path)], kustomizations = r, append(kustomizations, r)
		}
	}
	return kustomizations, around.UsedBy(kustomizations)
}
