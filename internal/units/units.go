// Package units finds the sets of objects that are applied together. Each way of applying has
// a package below this one, with a [Finder].
package units

import (
	"cmp"
	"context"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A Finder finds the units of one applier. Finders run one after the other, the surest first,
// and each leaves alone the files that an earlier one has claimed.
type Finder interface {
	Find(ctx context.Context, s *Survey) ([]*Unit, error)
}

// A Unit is a set of objects that one applier applies together. Finding one is cheap, and only
// those that a command needs are loaded.
type Unit struct {
	// Sort is the noun that a summary counts it under.
	Sort string
	// Name names a build in findings. It is "" where the objects are their files as they stand.
	Name string
	// Path is the folder or file that the user's configuration speaks of.
	Path string
	// Entry is the folder that its cluster starts from, where that is known.
	Entry string
	// Files holds every file that it is made from.
	Files []string
	// Owners holds what applies it, as far as that is known.
	Owners []*Owner
	// Found holds the findings that came of finding it. Its set has them too.
	Found []finding.Finding
	// Spared is set if the survey had no need of it. It must then not be loaded.
	Spared bool
	// Load reads, renders or builds the objects. Units may be loaded in parallel.
	Load func(context.Context) (*Set, error)
}

// Label names the unit for its user.
func (u *Unit) Label() string { return cmp.Or(u.Name, u.Path) }

// A Set is a unit's objects, with what came of making them.
type Set struct {
	Objects []*document.Resource
	Target  function.Target
	// Findings holds the faults of the unit's files, and BuildFindings those of this one build of them.
	Findings, BuildFindings []finding.Finding
	// Failed is set if the objects could not be made.
	Failed bool
	// Judged holds the validators that have already run on all of the objects.
	Judged []*function.Function
	// CRDs holds definitions that are no part of the set, and that its objects are likely to follow.
	CRDs []*document.Resource
	// Matches and Secrets are those of a [kustomize.Build].
	Matches []kustomize.Match
	Secrets []string
}

// Whole reports whether the set holds all that its applier would apply.
func (s *Set) Whole() bool { return !s.Failed && !s.Target.Partial && !s.Target.Unfinished }

// Add makes another set a part of this one.
func (s *Set) Add(other *Set) {
	s.Objects, s.CRDs = append(s.Objects, other.Objects...), append(s.CRDs, other.CRDs...)
	s.Findings, s.BuildFindings = append(s.Findings, other.Findings...), append(s.BuildFindings, other.BuildFindings...)
	s.Matches, s.Secrets = append(s.Matches, other.Matches...), append(s.Secrets, other.Secrets...)
	s.Target.Partial = s.Target.Partial || other.Target.Partial || other.Failed
	s.Target.Unfinished = s.Target.Unfinished || other.Target.Unfinished
}

// Join makes one unit of those that the user says are applied together.
func (s *Survey) Join(all []*Unit) []*Unit {
	var joined []*Unit
	groups := map[string][]*Unit{}
	for _, u := range all {
		folder := s.Config.At(u.Path).Together
		if folder == "" {
			joined = append(joined, u)
			continue
		}
		if groups[folder] == nil {
			joined = append(joined, &Unit{Sort: u.Sort, Name: folder, Path: u.Path, Load: func(ctx context.Context) (*Set, error) {
				return loadTogether(ctx, groups[folder])
			}})
		}
		groups[folder] = append(groups[folder], u)
		whole := joined[slices.IndexFunc(joined, func(other *Unit) bool { return other.Name == folder && other.Path == groups[folder][0].Path })]
		whole.Files, whole.Owners = append(whole.Files, u.Files...), append(whole.Owners, u.Owners...)
	}
	return joined
}

func loadTogether(ctx context.Context, parts []*Unit) (*Set, error) {
	whole := &Set{}
	for i, part := range parts {
		set, err := part.Load(ctx)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			whole.Target = set.Target
		}
		whole.Add(set)
	}
	// The user has said what the objects are applied with, so nothing else counts.
	whole.Target.Beside = func(string, string) []*document.Resource { return nil }
	return whole, nil
}
