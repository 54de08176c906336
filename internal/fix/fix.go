// Package fix works out repairs in memory. It rewrites kustomizations, with each build proved
// unchanged, and applies the fixes of a check's findings, with a further check as the proof.
package fix

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Options says what to check with, and how far to go.
type Options struct {
	check.Options
	// Unsafe also applies the fixes that are guesses.
	Unsafe bool
}

// Result is a fix, still in memory.
type Result struct {
	Changes []stage.Change
	// Findings holds what stays though it has a repair, and what was rewritten without proof.
	Findings []finding.Finding
	// Repaired holds the findings whose fixes were applied.
	Repaired []finding.Finding
	// Kustomizations counts those under the named paths, and Rewritten their fields that change.
	Kustomizations, Rewritten int
	// Guesses counts the findings that only [Options.Unsafe] would repair.
	Guesses int
}

// A fixer is one run. It never touches the disk.
type fixer struct {
	Options
	// repository holds the files with all changes so far.
	repository *repository.Repository
	// texts holds the new content of each changed file, by its real name.
	texts map[string][]byte
}

// Run works out the fix of all that is at or below the repository's named paths. Whatever else
// uses those files is built and checked too, but not changed.
func Run(ctx context.Context, r *repository.Repository, options Options) (*Result, error) {
	f := &fixer{Options: options, repository: r, texts: map[string][]byte{}}
	result := &Result{}
	// A repair may let a build succeed, and so allow a rewrite. The last round finds what a second run would.
	for {
		rewritten, err := f.rewrite(ctx)
		if err != nil {
			return nil, err
		}
		repaired, err := f.repair(ctx)
		if err != nil {
			return nil, err
		}
		result.Rewritten += rewritten.fields
		result.Repaired = append(result.Repaired, repaired.made...)
		result.Findings = append(result.Findings, options.Config.Apply(rewritten.unverified)...)
		if len(repaired.made) == 0 {
			result.Kustomizations, result.Guesses = rewritten.kustomizations, repaired.guesses
			result.Findings = slices.Concat(result.Findings, options.Config.Apply(rewritten.left), repaired.refused)
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.texts)) {
		old := r.ReadFor(path.Dir(name), name)
		result.Changes = append(result.Changes, stage.Change{Path: name, Info: old.Info, Old: old.Data, New: f.texts[name]})
	}
	result.Findings = withoutFixes(finding.Sorted(result.Findings))
	return result, nil
}

// withoutFixes keeps a report from offering what this run has not done.
func withoutFixes(findings []finding.Finding) []finding.Finding {
	for i := range findings {
		findings[i].Fix = nil
	}
	return findings
}

// accept makes new texts, by real name, part of the result.
func (f *fixer) accept(texts map[string][]byte) {
	maps.Copy(f.texts, texts)
	f.repository = f.repository.With(texts)
}

// realName names the file that changes when one of that name is written.
func realName(r *repository.Repository, name string) string { return r.Name(r.Real(name)) }

// mayChange reports a file that the user named, and that neither git nor the configuration leaves out.
func (f *fixer) mayChange(name string) bool {
	r := f.repository
	name = realName(r, name)
	if f.Config.Excludes(name) || r.RootOf(name) == nil {
		return false
	}
	return slices.ContainsFunc(r.Named, func(named string) bool {
		_, below := r.Below(named, name)
		return below && (!r.Ignored(name, false) || named == name || r.Ignored(named, true))
	})
}
