// Package preview shows what units would apply, and how that differs from an earlier commit.
package preview

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/krmpipe/krmpipe/internal/change"
	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// A Build is what some units would apply.
type Build struct {
	Units []*units.Unit
	// Stream holds the objects as YAML documents, in an order in which they can be applied.
	Stream []byte
	// Findings holds the errors that keep a unit from being built, and what is left out of one.
	Findings []finding.Finding
	// Incomplete names the units that lack objects or steps.
	Incomplete []string
	// Conflicts describes the objects that two units apply with different content.
	Conflicts []string
}

// A printed is one object of a build.
type printed struct {
	id   index.ID
	unit string
	text []byte
}

// BuildUnits builds the units at the named paths. If only is not empty, it builds those of them that have one of these names.
func BuildUnits(ctx context.Context, r *repository.Repository, options check.Options, only []string) (*Build, error) {
	found, err := check.Find(ctx, r, options)
	if err != nil {
		return nil, err
	}
	b := &Build{}
	if b.Units, err = withNames(choose(found), only); err != nil {
		return nil, err
	}
	type result struct {
		objects  []printed
		findings []finding.Finding
		lacks    bool
		err      error
	}
	results := make([]result, len(b.Units))
	tree.Each(units.Indexes(len(results)), func(i int) {
		set, err := b.Units[i].Load(ctx)
		if results[i].err = cmp.Or(context.Cause(ctx), err); results[i].err != nil {
			return
		}
		state := change.NewState(set, found.Known)
		results[i].findings, results[i].lacks = obstacles(b.Units[i], set), isIncomplete(set)
		for _, object := range state.Applied() {
			results[i].objects = append(results[i].objects, printed{state.ID(object), b.Units[i].Label(), document.Encode(asApplied(state, object))})
		}
	})
	var objects []printed
	for i, each := range results {
		if each.err != nil {
			return nil, each.err
		} else if each.lacks {
			b.Incomplete = append(b.Incomplete, b.Units[i].Label())
		}
		objects, b.Findings = append(objects, each.objects...), append(b.Findings, each.findings...)
	}
	b.write(objects)
	return b, nil
}

// write leaves out an object that several units apply alike.
func (b *Build) write(objects []printed) {
	slices.SortStableFunc(objects, func(a, b printed) int { return stageOf(a.id) - stageOf(b.id) })
	var documents [][]byte
	seen := map[index.ID]printed{}
	for _, object := range objects {
		first, repeated := seen[object.id]
		switch {
		case !repeated || object.id.Name == "":
			seen[object.id] = object
		case bytes.Equal(first.text, object.text):
			continue
		default:
			b.Conflicts = append(b.Conflicts, fmt.Sprintf("%s %q in %s and in %s", object.id.Kind, object.id.Name, first.unit, object.unit))
		}
		documents = append(documents, fmt.Appendf(nil, "# Source: %s\n%s", finding.Printable(object.unit), object.text))
	}
	b.Stream = bytes.Join(documents, []byte("---\n"))
}

// stageOf puts first what other objects need in order to be made, and last what may keep them from being made.
func stageOf(id index.ID) int {
	switch {
	case id.GroupKind == index.Namespace:
		return 0
	case id.Kind == "CustomResourceDefinition":
		return 1
	case id.Group == "" && id.Kind != "Pod", id.Group == "scheduling.k8s.io", id.Group == "storage.k8s.io":
		return 2
	case id.Group == "admissionregistration.k8s.io":
		return 4
	}
	return 3
}

// asApplied returns a copy of an object in block style, with the namespace that its applier supplies.
func asApplied(state *change.State, object *document.Resource) *document.Node {
	root := document.Copy(object.Root)
	document.Unstyle(root)
	metadata := document.Get(root, "metadata")
	if namespace := state.ID(object).Namespace; namespace != "" && object.Namespace() == "" && document.TypeOf(metadata) == document.Map {
		if empty := document.Get(metadata, "namespace"); empty != nil {
			*empty = *document.NewString(namespace)
		} else {
			document.Add(metadata, "namespace", document.NewString(namespace))
		}
	}
	return root
}

// isIncomplete reports a set that lacks what its files ask for. A plain file or a subpackage is
// partial too, though nothing of its own is left out.
func isIncomplete(set *units.Set) bool {
	hasGap := slices.ContainsFunc(set.Findings, func(f finding.Finding) bool { return f.Gap.What != "" })
	return !set.Whole() && (hasGap || set.Target.Applier == function.Flux || set.Target.Applier == function.ArgoCD)
}

// obstacles returns the findings that say why a set could not be made, or not wholly.
func obstacles(u *units.Unit, set *units.Set) []finding.Finding {
	var findings []finding.Finding
	for _, f := range set.Findings {
		// A path that an Application names is no part of the unit that holds the Application.
		if f.Severity == finding.Error && f.Rule != units.PathMissing.ID || f.Gap.What != "" && !set.Whole() {
			findings = append(findings, f)
		}
	}
	for _, f := range set.BuildFindings {
		if f.Severity == finding.Error && (set.Failed || f.Rule == kustomize.BuildFailed.ID || f.Rule == document.OverLimit.ID) {
			f.Builds = []string{u.Label()}
			findings = append(findings, f.Hiding(set.Secrets))
		}
	}
	return findings
}
