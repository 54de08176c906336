package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// A pruning works out what the owners of the present commit delete.
type pruning struct {
	past *repository.Past
	// owners holds the present ones by key, and whole tells for a key whether all that it applies is known.
	owners map[string][]*units.Owner
	whole  map[string]bool
	// heirs holds an owner that now applies an object.
	heirs map[placed]*units.Owner
}

// placed is an identity in one cluster.
type placed struct {
	cluster string
	index.ID
}

// Deletions returns, for each of all the updates that a change reaches, the findings for the data
// that it deletes. owners holds all those of the present commit.
func Deletions(past *repository.Past, owners []*units.Owner, all []Holdings) [][]finding.Finding {
	p := pruning{past: past, owners: map[string][]*units.Owner{}, whole: map[string]bool{}, heirs: map[placed]*units.Owner{}}
	for _, o := range owners {
		p.owners[o.Key] = append(p.owners[o.Key], o)
	}
	for _, h := range all {
		if h.After == nil {
			continue
		}
		for _, o := range h.After.Owners {
			whole, known := p.whole[o.Key]
			p.whole[o.Key] = h.whole && (whole || !known)
			for _, id := range h.has {
				p.heirs[placed{o.Cluster, id}] = o
			}
		}
	}
	findings := make([][]finding.Finding, len(all))
	for i, h := range all {
		for _, d := range h.had {
			if f, ok := p.explain(h, d); ok {
				findings[i] = append(findings[i], f)
			}
		}
		findings[i] = joinAlike(findings[i])
	}
	return findings
}

// remover returns the owner whose pruning ends an earlier one, or nil if that stays or is merely left behind.
func (p pruning) remover(o *units.Owner, applier function.Applier) *units.Owner {
	for seen := map[*units.Owner]bool{}; !seen[o] && o.Cascades && o.Parent != nil && p.owners[o.Key] == nil; o = o.Parent {
		seen[o] = true
		parents := p.owners[o.Parent.Key]
		if isGenerated := o.Object == o.Parent.Object; !isGenerated && isKept(o.Object, applier, parents == nil) {
			return nil
		}
		if parents == nil {
			continue
		}
		if slices.ContainsFunc(parents, func(parent *units.Owner) bool { return !parent.Prunes || !parent.Generates && !p.whole[parent.Key] }) {
			return nil
		}
		return parents[0]
	}
	return nil
}

// explain returns the finding for an object, if any of the owners that applied it deletes it.
func (p pruning) explain(h Holdings, d holding) (finding.Finding, bool) {
	for _, earlier := range h.Before.Owners {
		owner, remover := h.successor(earlier), p.remover(earlier, h.applier)
		cascade, heir := owner == nil, p.heirs[placed{earlier.Cluster, d.id}]
		switch {
		case cascade && remover == nil, !cascade && (d.stays || !owner.Prunes), isKept(d.Resource, h.applier, cascade):
			continue
		// Its claims wait for the one that is made anew.
		case heir != nil && d.id.GroupKind == statefulSetKind && lossOf(d.Resource) != "with its claims":
			continue
		case heir != nil && heir.Key == earlier.Key:
			continue
		}
		object := fmt.Sprintf("%s %q", d.id.Kind, d.id.Name)
		var f finding.Finding
		switch {
		case heir != nil:
			f = Deleted.New("%s moves from %s to %s, so %s may delete it %s before the new owner takes it over", object, earlier.Name, heir.Name, h.applier, lossOf(d.Resource))
		case cascade:
			f = Deleted.New("%s is removed, so %s deletes its %s %s", earlier.Name, h.applier, object, lossOf(d.Resource))
		case d.successor == nil:
			f = Deleted.New("%s is no longer part of %s, so %s deletes it %s", object, earlier.Name, h.applier, lossOf(d.Resource))
		default:
			f = Deleted.New("%s %s, so %s deletes the old one %s", object, d.renaming(), h.applier, lossOf(d.Resource))
		}
		f = f.WithHint("to keep it, first merge a change that only annotates it with %s", keepAnnotation(h.applier, cascade)).About(d.id.Name)
		return p.locate(h, d, cmp.Or(owner, remover), f), true
	}
	return finding.Finding{}, false
}

func (d holding) renaming() string {
	if d.id.Name == d.successorID.Name {
		return fmt.Sprintf("moves from the namespace %q to %q", d.id.Namespace, d.successorID.Namespace)
	}
	return fmt.Sprintf("is renamed to %q", d.successorID.Name)
}

// locate places a finding where the new name is written. What is simply gone has no place, so the
// finding goes to a file of the unit that has changed, or else to the owner that prunes.
func (p pruning) locate(h Holdings, d holding, pruner *units.Owner, f finding.Finding) finding.Finding {
	f = d.Locate(nil, f)
	if d.successor != nil {
		n := document.Get(d.successor.Root, "metadata", "name")
		if d.id.Name == d.successorID.Name {
			n = cmp.Or(document.Get(d.successor.Root, "metadata", "namespace"), n)
		}
		return d.successor.Locate(n, f)
	}
	if h.After != nil {
		if slices.Contains(h.After.Files, d.Path) {
			return f.At(finding.Position{File: d.Path, Line: 1, Column: 1})
		}
		if i := slices.IndexFunc(h.After.Files, func(name string) bool { return document.IsKustomizationFile(name) && p.past.Differs(name) }); i >= 0 {
			return f.At(finding.Position{File: h.After.Files[i], Line: 1, Column: 1})
		}
	}
	if pruner.Object != nil {
		return f.At(pruner.Object.PlaceOf(pruner.Object.Root).Position)
	}
	return f
}

// joinAlike makes one finding of those at one place, which have one cause.
func joinAlike(findings []finding.Finding) []finding.Finding {
	var joined []finding.Finding
	others := map[finding.Position][]string{}
	for _, f := range findings {
		if f.Ignored {
			continue
		}
		if _, known := others[f.Position]; known {
			others[f.Position] = append(others[f.Position], fmt.Sprintf("%s %q", f.Resource.Kind, f.Subject))
		} else {
			others[f.Position], joined = nil, append(joined, f)
		}
	}
	for i, f := range joined {
		if names := others[f.Position]; len(names) > 0 {
			joined[i].Message += "; the same goes for " + finding.Enumerate(finding.Some(names, 5))
		}
	}
	return joined
}
