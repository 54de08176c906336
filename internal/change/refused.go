package change

import (
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// The rules that take two commits.
var (
	Refused = finding.Rule{ID: "change-refused", Severity: finding.Error, Summary: "Under --since, an object changes in a way that the API server refuses."}
	Deleted = finding.Rule{ID: "data-deleted", Severity: finding.Warning, Summary: "Under --since, an applier would delete an object that holds data."}
)

// An Update is a pair with what each side applies.
type Update struct {
	*Pair
	Was, Is *State
}

// way returns how the unit's objects are updated, by the owner that does least to get a change
// through. It reports false if none of them is sent to the cluster that had the earlier ones.
func (u Update) way() (units.Update, bool) {
	if u.Before == nil || u.After == nil {
		return units.Patch, false
	}
	way, found := units.Recreate, false
	for _, earlier := range u.Before.Owners {
		if o := u.successor(earlier); o != nil {
			way, found = min(way, o.Update), true
		}
	}
	if len(u.Before.Owners)+len(u.After.Owners) == 0 {
		return units.Patch, true
	}
	return way, found
}

// earlier returns the other version of an object that the cluster is taken to have, or nil, and how it is updated.
func (u Update) earlier(r *document.Resource) (*document.Resource, units.Update) {
	old := u.Was.Get(u.Is.ID(r))
	if old == nil || old.Root == r.Root || !u.Was.lasts(old) || !u.Is.lasts(r) || document.Equal(old.Root, r.Root) {
		return nil, units.Patch
	}
	way, sameCluster := u.way()
	way, isUpdated := updateOf(r, u.Is.Target.Applier, way)
	if !sameCluster || !isUpdated {
		return nil, way
	}
	return old, way
}

// Earlier is a [function.Earlier], by which validators judge a change. It leaves out an object
// whose applier may get past a refusal.
func (u Update) Earlier(r *document.Resource) *document.Resource {
	if old, way := u.earlier(r); way == units.Patch && !u.Was.Target.Unfinished {
		return old
	}
	return nil
}

// Refusals returns the findings for the changes that the server refuses.
func (u Update) Refusals() []finding.Finding {
	var findings []finding.Finding
	for _, r := range u.Is.Applied() {
		old, way := u.earlier(r)
		if old == nil {
			continue
		}
		for _, each := range refusalsOf(old, r) {
			if f, ok := u.explain(r, each, way); ok {
				findings = append(findings, r.Locate(each.at, f.About(each.field)))
			}
		}
	}
	return findings
}

func (u Update) explain(r *document.Resource, refused refusal, way units.Update) (finding.Finding, bool) {
	target, loss := u.Is.Target, lossOf(r)
	if way == units.Recreate {
		f := Deleted.New("%s %s, so its applier, which is told to force changes, deletes it %s and makes it anew", r, refused.what, loss)
		// A StatefulSet that is made anew takes over its claims.
		return f.WithHint("undo the change, or save the data first"), loss != "" && kinds.Of(r) != statefulSetKind
	}
	f := Refused.New("%s %s, which the API server refuses once the object exists", r, refused.what)
	switch {
	case kinds.Of(r) == statefulSetKind:
		f = f.WithHint("undo the change, or run kubectl delete --cascade=orphan on it before the apply, which leaves its pods and claims")
	case kinds.Of(r) == crdKind:
		f = f.WithHint("undo the change, or migrate its objects first")
	case loss != "":
		f = f.WithHint("undo the change, or copy the data to a claim with another name")
	default:
		f = f.WithHint("undo the change, give the object another name, or %s", recreateHint(target.Applier))
	}
	// A Job in a file by itself is most often run by hand, and deleted afterwards.
	isLooseJob := kinds.Of(r) == jobKind && target.Open() && target.Partial
	if way == units.Uncertain || u.Was.Target.Unfinished || isLooseJob {
		f.Severity = finding.Warning
	}
	return target.UnlessUnfinished(f), true
}
