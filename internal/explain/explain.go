// Package explain lists every rule with its explanation, for krmpipe explain and docs/rules.md.
package explain

import (
	"embed"
	"slices"

	"github.com/krmpipe/krmpipe/internal/change"
	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/explain/manual"
	"github.com/krmpipe/krmpipe/internal/fix"
	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/program"
	"github.com/krmpipe/krmpipe/internal/report"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/internal/units/flux"
	"github.com/krmpipe/krmpipe/internal/units/plain"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// general explains the rules that belong to no one function, on a page for each subject.
//
//go:embed rules/*.md
var general embed.FS

// An Entry is a rule with its source.
type Entry struct {
	finding.Rule
	// Function is nil for a rule of the commands, or of every function.
	Function *function.Function
}

// Section returns the rule's cause, example and repair, in Markdown.
func (e Entry) Section() string {
	if e.Function != nil {
		return manual.Section(e.Function.Doc, e.ID)
	}
	pages, _ := general.ReadDir("rules") // what is embedded cannot fail to be read
	for _, page := range pages {
		text, _ := general.ReadFile("rules/" + page.Name())
		if section := manual.Section(string(text), e.ID); section != "" {
			return section
		}
	}
	return ""
}

// A List holds rules in the order of the manual.
type List []Entry

// All returns the rules of the functions, and then all others.
func All(functions []*function.Function) List {
	var all List
	for _, f := range functions {
		for _, rule := range f.Rules {
			all = append(all, Entry{rule, f})
		}
	}
	for _, rule := range slices.Concat(function.Rules(), []finding.Rule{
		document.Invalid, tree.Unreadable, tree.Incomplete,
		pipeline.KptfileInvalid, pipeline.ConfigMissing, pipeline.NotRun, pipeline.Unsettled, pipeline.NothingSelected,
		report.Drift, report.Stale, fix.Unverified,
		program.NotFound, repository.Outside, kustomize.FileMissing, kustomize.FileRepeated, kustomize.Restricted, kustomize.Unmatched, kustomize.BuildFailed,
		config.RuleUnknown, units.PathMissing, plain.Forgotten, change.Refused, change.Deleted,
	}, flux.Rules()) {
		all = append(all, Entry{Rule: rule})
	}
	return all
}

// Rules returns the rules alone.
func (l List) Rules() []finding.Rule {
	rules := make([]finding.Rule, len(l))
	for i, entry := range l {
		rules[i] = entry.Rule
	}
	return rules
}

// IDs returns the ID of each rule.
func (l List) IDs() []string {
	ids := make([]string, len(l))
	for i, entry := range l {
		ids[i] = entry.ID
	}
	return ids
}
