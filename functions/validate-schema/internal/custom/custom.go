// Package custom judges custom resources, by the CRDs and JSON schemas that it finds for them.
package custom

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A Judge judges the custom resources of one run of the function.
type Judge struct {
	pass    *function.Pass
	folders []fs.FS
	// own holds the CRDs of the input, and near those that the caller keeps beside it.
	own, near func() kinds.Definitions
	// found holds the answer for each apiVersion and kind that was asked for.
	found map[typeName]*sources
	// unchecked holds the kinds that have no schema.
	unchecked map[kinds.GroupKind]bool
}

type typeName struct{ apiVersion, kind string }

// NewJudge returns a judge that looks for JSON schemas in folders, and then in those that the caller knows.
func NewJudge(pass *function.Pass, folders []fs.FS) *Judge {
	if pass.Known.Memo == nil {
		pass.Known.Memo = &function.Memo{}
	}
	return &Judge{
		pass:      pass,
		folders:   slices.Concat(folders, pass.Known.Schemas),
		own:       sync.OnceValue(func() kinds.Definitions { return kinds.Define(pass.Resources) }),
		near:      sync.OnceValue(func() kinds.Definitions { return kinds.Define(pass.Known.CRDs) }),
		found:     map[typeName]*sources{},
		unchecked: map[kinds.GroupKind]bool{},
	}
}

// HasSchema reports whether the judge can tell more of an object than of any other.
func (j *Judge) HasSchema(r *document.Resource) bool { return len(j.sourcesOf(r).versions) > 0 }

func (j *Judge) sourcesOf(r *document.Resource) *sources {
	name := typeName{r.APIVersion(), r.Kind()}
	if j.found[name] == nil {
		j.found[name] = j.find(r)
	}
	return j.found[name]
}

// Check judges all of an object but its metadata. Of several schemas, one that accepts it is
// enough. If none does, the one that finds least is likeliest to be the cluster's.
func (j *Judge) Check(o *rules.Object) {
	found := j.sourcesOf(o.Resource)
	if len(found.versions) == 0 {
		if !j.reportMismatch(o, found) {
			j.leaveUnchecked(o)
		}
		return
	}
	var fewest []finding.Finding
	for _, v := range found.versions {
		faults := o.Trial(v.check)
		if len(faults) == 0 {
			return
		}
		if fewest == nil || len(faults) < len(fewest) {
			fewest = faults
		}
	}
	for _, f := range fewest {
		if found.crds != nil && !found.stated && f.Rule == rules.FieldUnknown.ID && f.Fix == nil {
			f.Hint += fmt.Sprintf("; if the cluster's CRD is newer than the one in %s, list it under crds in .krmpipe.yaml", found.crds[0].Path)
		}
		j.pass.Findings = append(j.pass.Findings, f)
	}
}

func (j *Judge) leaveUnchecked(o *rules.Object) {
	kind := kinds.Of(o.Resource)
	// Only a check, which looks through the repository, has a summary for gaps. Elsewhere each would be a result.
	if !j.unchecked[kind] && j.pass.Known.Repository != nil {
		j.pass.Report(o.Resource, nil, function.Unchecked("custom kind", kind.String(), "there is no schema for %s in %s, so only its metadata is checked", kind.Kind, o.APIVersion()).
			WithHint("list a folder with its CRD under crds, or one with its JSON schema under schemas, in .krmpipe.yaml"))
	}
	j.unchecked[kind] = true
}

// Unchecked returns the kinds that had no schema, sorted.
func (j *Judge) Unchecked() []kinds.GroupKind {
	return slices.SortedFunc(maps.Keys(j.unchecked), func(a, b kinds.GroupKind) int { return strings.Compare(a.String(), b.String()) })
}
