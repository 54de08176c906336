package change

import (
	"slices"

	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A State is what a unit applies at one commit.
type State struct {
	*units.Set
	*index.Index
	// rejected holds the objects that have an error, and so may never have been applied.
	rejected map[finding.Resource]bool
	// counts holds how many objects have each identity.
	counts map[index.ID]int
}

// NewState describes a set, or a unit that is not there for nil.
func NewState(set *units.Set, known function.Known) *State {
	if set == nil {
		set = &units.Set{}
	}
	known.CRDs = set.CRDs
	s := &State{Set: set, rejected: map[finding.Resource]bool{}, counts: map[index.ID]int{}}
	s.Index = function.Input{Resources: set.Objects, Target: set.Target, Known: known}.NewIndex()
	for _, r := range s.Applied() {
		s.counts[s.ID(r)]++
	}
	return s
}

// Applied returns the objects that are sent to the cluster.
func (s *State) Applied() []*document.Resource {
	return slices.DeleteFunc(slices.Clone(s.Index.Objects()), func(r *document.Resource) bool { return s.Target.Applier == function.Kpt && kinds.IsInventory(r) })
}

// Reject notes the objects that a check has found errors in.
func (s *State) Reject(findings []finding.Finding) {
	for _, f := range findings {
		if f.Severity == finding.Error && f.Resource != nil {
			s.rejected[finding.Resource{Kind: f.Resource.Kind, Name: f.Resource.Name}] = true
		}
	}
}

// lasts reports whether an object is taken to be in the cluster, and to stay there between two applies.
func (s *State) lasts(r *document.Resource) bool {
	isHook := r.Annotation("helm.sh/hook") != nil && s.Target.Applier != function.Flux && s.Target.Applier != function.Kpt ||
		r.Annotation("argocd.argoproj.io/hook") != nil && s.Target.Applier != function.Flux
	expires := r.Kind() == "Job" && document.Get(r.Root, "spec", "ttlSecondsAfterFinished") != nil
	return r.Name() != "" && s.counts[s.ID(r)] == 1 && !s.rejected[finding.Resource{Kind: r.Kind(), Name: r.WrittenName()}] && !isHook && !expires
}

// Renamed pairs the objects that are gone with those that are new, where the files show that one has become the other.
func Renamed(before, after *State) map[*document.Resource]*document.Resource {
	type origin struct {
		kinds.GroupKind
		file, name string
	}
	renamed, taken := map[*document.Resource]*document.Resource{}, map[*document.Resource]bool{}
	for _, originOf := range []func(*document.Resource) origin{
		func(r *document.Resource) origin { return origin{kinds.Of(r), r.Path, r.WrittenName()} },
		func(r *document.Resource) origin { return origin{kinds.Of(r), "", r.WrittenName()} },
		func(r *document.Resource) origin { return origin{kinds.Of(r), r.Path, ""} },
	} {
		gone, added := map[origin][]*document.Resource{}, map[origin][]*document.Resource{}
		for _, r := range before.Without(after) {
			if renamed[r] == nil {
				gone[originOf(r)] = append(gone[originOf(r)], r)
			}
		}
		for _, r := range after.Without(before) {
			if !taken[r] {
				added[originOf(r)] = append(added[originOf(r)], r)
			}
		}
		for key, old := range gone {
			if len(old) == 1 && len(added[key]) == 1 && key.file+key.name != "" {
				renamed[old[0]], taken[added[key][0]] = added[key][0], true
			}
		}
	}
	return renamed
}

// Without returns the objects whose identities another state lacks.
func (s *State) Without(other *State) []*document.Resource {
	return slices.DeleteFunc(s.Applied(), func(r *document.Resource) bool { return other.counts[s.ID(r)] > 0 })
}
