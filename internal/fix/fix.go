// Package fix modernises the kustomizations of a tree, and proves each build unchanged.
package fix

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/migrate"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Unverified marks a rewrite that was made on inspection alone.
var Unverified = finding.Rule{ID: "rewrite-unverified", Severity: finding.Warning, Summary: "A field was rewritten on inspection, as not every build could be compared."}

// Result is a fix, still in memory.
type Result struct {
	Changes  []stage.Change
	Findings []finding.Finding
	// Found counts the kustomizations, and Rewritten their fields that change.
	Found, Rewritten int
}

// A candidate is one rewrite of one file.
type candidate struct {
	migrate.Rewrite
	file *kustomize.Kustomization
	// declined is the reason why it is not made, once there is one.
	declined string
	// unverified is the reason why it rests on inspection, if it does.
	unverified string
}

type fixer struct {
	graph      *kustomize.Graph
	candidates map[*kustomize.Kustomization][]*candidate
	byDir      map[string]*document.Resource
}

// Run works out the fix of every kustomization at or below the paths. Overlays that use them
// are looked for in all of the repository, and built, but not changed.
func Run(ctx context.Context, r *repository.Repository) (*Result, error) {
	f := &fixer{graph: kustomize.NewGraph(r), candidates: map[*kustomize.Kustomization][]*candidate{}, byDir: map[string]*document.Resource{}}
	listing := r.List()
	all := f.graph.Add(slices.DeleteFunc(listing.Files, func(name string) bool { return !document.IsKustomizationFile(name) }))
	files := slices.DeleteFunc(all, func(k *kustomize.Kustomization) bool { return !r.IsNamed(k.Path) })
	faults := slices.DeleteFunc(listing.Faults, func(fault finding.Finding) bool { return !r.IsNamed(fault.File) })
	for _, k := range f.graph.All {
		f.byDir[k.Dir] = k.Resource
	}
	result := &Result{Findings: faults}
	for _, k := range files {
		if _, seen := f.candidates[k]; !seen {
			result.Found++
			result.Findings = slices.Concat(result.Findings, k.Findings, f.survey(k))
		}
	}
	if err := f.prove(ctx); err != nil {
		return nil, err
	}
	for _, k := range slices.SortedFunc(maps.Keys(f.candidates), byPath) {
		if err := f.conclude(k, result); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (f *fixer) survey(k *kustomize.Kustomization) []finding.Finding {
	if f.candidates[k] = nil; k.Resource == nil {
		if len(k.Findings) > 0 {
			return nil
		}
		note := Unverified.New("the kustomization is empty or is not a map, so it is left as it is").WithHint("krmpipe check tells what keeps it from building")
		return []finding.Finding{note.At(finding.Position{File: k.Path, Line: 1, Column: 1})}
	}
	rewrites, rest := migrate.Survey(k.Resource)
	for _, w := range rewrites {
		c := &candidate{Rewrite: w, file: k, declined: w.Obstacle(f.surroundings())}
		if _, err := migrate.Apply(k.Data, w.Field); err != nil {
			c.declined = err.Error()
		}
		f.candidates[k] = append(f.candidates[k], c)
	}
	return rest
}

func (f *fixer) surroundings(users ...*kustomize.Kustomization) migrate.Surroundings {
	around := migrate.Surroundings{Kustomization: func(dir string) *document.Resource { return f.byDir[dir] }, Documents: func(name string) []*document.Node {
		if doc, _ := f.graph.Repository.ReadFor(path.Dir(name), name).Document(); doc != nil {
			return append([]*document.Node{}, doc.Roots...)
		}
		return nil
	}}
	var readable []*document.Resource
	for _, user := range users {
		if user.Resource != nil {
			readable = append(readable, user.Resource)
		}
	}
	return around.UsedBy(readable)
}

// text returns a file with the rewrites that pass the filter, or nil if none does.
func (f *fixer) text(k *kustomize.Kustomization, made func(*candidate) bool) ([]byte, error) {
	var fields []migrate.Field
	for _, c := range f.candidates[k] {
		if c.declined == "" && made(c) {
			fields = append(fields, c.Field)
		}
	}
	if fields == nil {
		return nil, nil
	}
	return migrate.Apply(k.Data, fields...)
}

func (f *fixer) conclude(k *kustomize.Kustomization, result *Result) error {
	data, err := f.text(k, func(*candidate) bool { return true })
	if fault, ok := errors.AsType[finding.Finding](err); ok {
		return fmt.Errorf("rewrite %s: %s", k.Path, fault.Message)
	}
	if data != nil && err == nil {
		result.Changes = append(result.Changes, stage.Change{Path: k.Path, Info: k.Info, Old: k.Data, New: data})
	}
	for _, c := range f.candidates[k] {
		switch {
		case c.declined != "":
			result.Findings = append(result.Findings, c.Declined(c.declined))
			continue
		case err != nil:
			result.Findings = append(result.Findings, c.Declined(err.Error()))
			continue
		case c.unverified != "":
			note := Unverified.New("%s is safe to rewrite by inspection, but that is unverified: %s", c.Field, c.unverified).
				WithHint("compare the builds with your own kustomize flags")
			result.Findings = append(result.Findings, note.At(c.Finding.Position))
		}
		result.Rewritten++
	}
	return nil
}
