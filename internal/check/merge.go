package check

import (
	"context"
	"maps"
	"slices"

	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// merge joins the findings of all units. A line that many builds share, or that writes to many
// objects, has one fault. The first object of the first build speaks for all, and names the builds.
func merge(outcomes []outcome) []finding.Finding {
	type spot struct {
		rule     string
		severity finding.Severity
		gap      finding.Gap
		at       finding.Position
	}
	type speaker struct {
		unit   int
		object finding.Resource
		// said holds the indexes of its findings.
		said []int
	}
	spotOf := func(f finding.Finding, severity finding.Severity) spot {
		return spot{f.Rule, severity, f.Gap, finding.Position{File: f.File, Line: f.Line, Column: f.Column}}
	}
	var all []finding.Finding
	speakers := map[spot]*speaker{}
	for unit, o := range outcomes {
		for _, f := range o.findings {
			var object finding.Resource
			if f.Resource != nil {
				object = *f.Resource
			}
			at := spotOf(f, f.Severity)
			if speakers[at] == nil {
				speakers[at] = &speaker{unit: unit, object: object}
			}
			s := speakers[at]
			// One line of a patch may write the same mistake into several fields.
			repeats := len(s.said) > 0 && all[s.said[0]].Field != f.Field && all[s.said[0]].Hint == f.Hint
			if s.unit == unit && s.object == object && !repeats {
				s.said, all = append(s.said, len(all)), append(all, f)
				continue
			}
			for _, i := range s.said {
				all[i].Builds = addBuilds(all[i].Builds, f.Builds)
			}
		}
	}
	// One build may prove what another can only suspect.
	return slices.DeleteFunc(all, func(f finding.Finding) bool {
		return f.Severity == finding.Warning && speakers[spotOf(f, finding.Error)] != nil
	})
}

// addBuilds relies on the findings of one unit coming together.
func addBuilds(builds, more []string) []string {
	return slices.Compact(append(builds, more...))
}

// unmatchedIn reports the patch targets and images entries that match in none of the builds that
// share them. That takes the other units too, so that the answer is the same whichever paths are named.
func unmatchedIn(ctx context.Context, wanted []*units.Unit, outcomes []outcome, others []*units.Unit) ([]finding.Finding, error) {
	misses := map[finding.Position]finding.Finding{}
	for i, o := range outcomes {
		for _, m := range o.matches {
			if m.Miss == nil {
				continue
			}
			miss, known := misses[m.At]
			if !known {
				miss = *m.Miss
			}
			miss.Builds = addBuilds(miss.Builds, []string{wanted[i].Name})
			misses[m.At] = miss
		}
	}
	dropMatched(misses, outcomes)

	files := map[string]bool{}
	for at := range misses {
		files[at.File] = true
	}
	sharers := slices.DeleteFunc(slices.Clone(others), func(u *units.Unit) bool {
		return u.Name == "" || !slices.ContainsFunc(u.Files, func(name string) bool { return files[name] })
	})
	outcomes, err := loadEach(ctx, sharers, func(_ *units.Unit, set *units.Set) outcome { return outcome{matches: set.Matches} })
	dropMatched(misses, outcomes)
	return slices.Collect(maps.Values(misses)), err
}

func dropMatched(misses map[finding.Position]finding.Finding, outcomes []outcome) {
	for _, o := range outcomes {
		for _, m := range o.matches {
			if m.Miss == nil {
				delete(misses, m.At)
			}
		}
	}
}
