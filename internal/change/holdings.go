package change

import (
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// lossOf says what goes with an object when it is deleted, or "" if it holds no data.
func lossOf(r *document.Resource) string {
	switch kind := kinds.Of(r); {
	case kind == claimKind:
		return "with its data"
	case kind == index.Namespace:
		return "with all that is in it"
	case kind == crdKind:
		return "with every object of its kind"
	case kind == statefulSetKind && document.Text(r.Root, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete":
		return "with its claims"
	case kind == statefulSetKind && document.Get(r.Root, "spec", "volumeClaimTemplates") != nil:
		return "and leaves its claims unused"
	case kind == statefulSetKind:
		return "with its pods"
	// A grant is made again from its manifest, and nothing is lost.
	case kind.Group == "iam.cnrm.cloud.google.com" && (strings.Contains(kind.Kind, "Policy") || kind.Kind == "IAMAuditConfig"):
	case strings.HasSuffix(kind.Group, ".cnrm.cloud.google.com") && !strings.HasSuffix(kind.Group, "core.cnrm.cloud.google.com") &&
		!has(r, "cnrm.cloud.google.com/deletion-policy", "abandon"):
		return "with its resource in Google Cloud"
	}
	return ""
}

// Holdings is what is kept of an update in order to find what is deleted, once all are known.
type Holdings struct {
	*Pair
	applier function.Applier
	// whole is set if all that the present unit applies is known.
	whole bool
	// had holds the objects with data that the unit had, and has the identities of those that it has.
	had []holding
	has []index.ID
}

// A holding is an object with data that a unit had.
type holding struct {
	*document.Resource
	id index.ID
	// stays is set if the unit still has it.
	stays bool
	// successor is what it has been renamed to, or nil.
	successor   *document.Resource
	successorID index.ID
}

// Holdings returns the objects with data that the unit had and has.
func (u Update) Holdings() Holdings {
	h := Holdings{Pair: u.Pair, applier: u.Was.Target.Applier, whole: u.Is.Whole() && !finding.Failed(u.Is.Findings)}
	uncertain := map[kinds.GroupKind]bool{}
	for _, r := range u.Is.Applied() {
		id := u.Is.ID(r)
		uncertain[id.GroupKind] = uncertain[id.GroupKind] || u.Was.Get(id) == nil && kinds.Placeholder(id.Namespace+id.Name)
		if lossOf(r) != "" {
			h.has = append(h.has, id)
		}
	}
	was, is := u.Was.Target, u.Is.Target
	if was.Unfinished || is.Unfinished || u.Is.Failed || u.After != nil && was.NamespaceUnknown != is.NamespaceUnknown {
		return h
	}
	renamed := Renamed(u.Was, u.Is)
	for _, r := range u.Was.Applied() {
		d := holding{Resource: r, id: u.Was.ID(r), stays: u.Is.Get(u.Was.ID(r)) != nil, successor: renamed[r]}
		if d.successor != nil {
			d.successorID = u.Is.ID(d.successor)
		}
		// A variable, or a namespace that was not written, may come to the same as before.
		mayBeSame := uncertain[d.id.GroupKind] || d.successor != nil && (kinds.Placeholder(d.id.Namespace+d.id.Name) ||
			d.id.Name == d.successorID.Name && (d.id.Namespace == "" || d.successorID.Namespace == ""))
		if lossOf(r) != "" && u.Was.lasts(r) && !mayBeSame && (h.whole || d.stays || d.successor != nil) {
			h.had = append(h.had, d)
		}
	}
	return h
}
