package live

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Job is the kind of a Job.
var Job = kinds.GroupKind{Group: "batch", Kind: "Job"}

// Needs tells which objects of a set cannot become ready without others of it. It reads them when first asked.
type Needs struct {
	index *index.Index
	// direct holds what each object that was asked about names itself.
	direct map[*document.Resource][]Need
}

// A Need is an object without which another cannot become ready.
type Need struct {
	Waiter, Needed *document.Resource
	// Name is where the waiter names it, or names what is made with it.
	Name *document.Node
	// For is what the waiter names, if that is not Needed itself, as in `Secret "db"`.
	For string
}

// String starts a message.
func (n Need) String() string {
	if n.For != "" {
		return fmt.Sprintf("%s needs %s, and for that %s", n.Waiter, n.For, n.Needed)
	}
	return fmt.Sprintf("%s needs %s", n.Waiter, n.Needed)
}

// A LazyClaim binds only once a pod uses it.
type LazyClaim struct {
	*document.Resource
	// Class is its storageClassName, or nil.
	Class *document.Node
	Users []*document.Resource
}

// NeedsOf returns the needs of the objects in an index.
func NeedsOf(x *index.Index) *Needs {
	return &Needs{index: x, direct: map[*document.Resource][]Need{}}
}

// Of returns what an object needs, with what it takes to make that: the ExternalSecret behind a
// Secret and the store behind that, or the class of a claim. Each object is there once, the nearest first.
func (n *Needs) Of(r *document.Resource) []Need {
	if r.Kind() == "CronJob" || document.Text(r.Root, "spec", "replicas") == "0" {
		return nil
	}
	const mostSteps = 4
	var all []Need
	seen := map[*document.Resource]bool{r: true}
	var follow func(need Need, steps int)
	follow = func(need Need, steps int) {
		if seen[need.Needed] {
			return
		}
		seen[need.Needed], all = true, append(all, need)
		// Config Connector's objects are awaited themselves, so a fault behind one is reported there.
		if steps == mostSteps || index.IsConfigConnector(kinds.Of(need.Needed)) || kinds.PodSpec(need.Needed) != nil {
			return
		}
		for _, next := range n.directOf(need.Needed) {
			follow(Need{r, next.Needed, need.Name, cmp.Or(need.For, need.Needed.String())}, steps+1)
		}
	}
	for _, need := range n.directOf(r) {
		follow(need, 1)
	}
	return all
}

func (n *Needs) directOf(r *document.Resource) []Need {
	needs, known := n.direct[r]
	if known {
		return needs
	}
	for _, ref := range n.index.Needs(r) {
		found := n.find(ref.Target)
		if ref.Optional || ref.Soft || len(found) == 0 {
			continue
		}
		// Of several that make one object, or that a field's name may mean, none is surely needed.
		if slices.ContainsFunc(found, func(e index.Entry) bool { return n.index.ID(e.Source) != n.index.ID(found[0].Source) }) {
			continue
		}
		need := Need{Waiter: r, Needed: found[0].Source, Name: ref.NameNode}
		if found[0].Made {
			need.For = fmt.Sprintf("%s %q", found[0].Kind, found[0].Name)
		}
		needs = append(needs, need)
	}
	n.direct[r] = needs
	return needs
}

// find returns the objects that are surely a target, or make it.
func (n *Needs) find(target index.ID) []index.Entry {
	return slices.DeleteFunc(n.index.Stock().Find(target), func(e index.Entry) bool {
		return !n.index.IsObject(e.Source) || e.Namespace != target.Namespace
	})
}

// claimUsers returns the workloads that mount each claim.
func (n *Needs) claimUsers() map[index.ID][]*document.Resource {
	users := map[index.ID][]*document.Resource{}
	for _, r := range n.index.Objects() {
		for _, ref := range n.index.Needs(r) {
			if ref.Target.GroupKind == index.Claim {
				users[ref.Target] = append(users[ref.Target], r)
			}
		}
		for _, template := range document.Items(r.Root, "spec", "volumeClaimTemplates") {
			first := index.ID{GroupKind: index.Claim, Namespace: n.index.EntryOf(r).Namespace, Name: document.Text(template, "metadata", "name") + "-" + r.Name() + "-0"}
			users[first] = append(users[first], r)
		}
	}
	return users
}

// OnDelete reports a workload whose pods are replaced only by hand.
func OnDelete(r *document.Resource) bool {
	return document.Text(r.Root, "spec", "updateStrategy", "type") == "OnDelete"
}

// Claims returns the claims that bind only once a pod uses them.
func (n *Needs) Claims() []LazyClaim {
	objects := n.index.Objects()
	lazy, lazyByDefault := map[string]bool{}, false
	for _, r := range objects {
		if r.Kind() == "StorageClass" && document.Text(r.Root, "volumeBindingMode") == "WaitForFirstConsumer" {
			lazy[r.Name()] = true
			lazyByDefault = lazyByDefault || document.Text(r.Annotation("storageclass.kubernetes.io/is-default-class")) == "true"
		}
	}
	if len(lazy) == 0 {
		return nil
	}
	users := n.claimUsers()
	var claims []LazyClaim
	for _, r := range objects {
		if kinds.Of(r) != index.Claim || document.Text(r.Root, "spec", "volumeName") != "" {
			continue
		}
		class := document.Get(r.Root, "spec", "storageClassName")
		if unnamed := document.TypeOf(class) == document.Null; unnamed && lazyByDefault || !unnamed && lazy[class.Value] {
			claims = append(claims, LazyClaim{r, class, users[n.index.EntryOf(r).ID]})
		}
	}
	return claims
}
