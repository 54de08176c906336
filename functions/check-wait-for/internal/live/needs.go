package live

import (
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
	pods  []Need
	// users holds the workloads that mount each claim. It is nil until the pods are read.
	users map[*document.Resource][]*document.Resource
}

// A Need is an object without which a workload's pods cannot start.
type Need struct {
	Workload, Needed *document.Resource
	// Name is where the workload names it.
	Name *document.Node
}

// A LazyClaim binds only once a pod uses it.
type LazyClaim struct {
	*document.Resource
	// Class is its storageClassName, or nil.
	Class *document.Node
	Users []*document.Resource
}

// NeedsOf returns the needs of the objects in an index.
func NeedsOf(x *index.Index) *Needs { return &Needs{index: x} }

// Pods returns the needs of the workloads that start pods at once.
func (n *Needs) Pods() []Need {
	n.readPods()
	return n.pods
}

func (n *Needs) readPods() {
	if n.users != nil {
		return
	}
	n.users = map[*document.Resource][]*document.Resource{}
	x := n.index
	for _, r := range x.Objects() {
		if kinds.PodSpec(r) == nil {
			continue
		}
		startsPods := r.Kind() != "CronJob" && document.Text(r.Root, "spec", "replicas") != "0"
		var seen []*document.Resource
		for _, ref := range x.PodReferences(r) {
			needed := x.Get(ref.Target)
			if needed == nil || ref.Optional || slices.Contains(seen, needed) {
				continue
			}
			seen = append(seen, needed)
			if ref.Target.GroupKind == index.Claim {
				n.users[needed] = append(n.users[needed], r)
			}
			if startsPods {
				n.pods = append(n.pods, Need{r, needed, ref.NameNode})
			}
		}
		for _, template := range document.Items(r.Root, "spec", "volumeClaimTemplates") {
			name := document.Text(template, "metadata", "name") + "-" + r.Name() + "-0"
			if first := x.Get(index.ID{GroupKind: index.Claim, Namespace: x.ID(r).Namespace, Name: name}); first != nil {
				n.users[first] = append(n.users[first], r)
			}
		}
	}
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
	n.readPods()
	var claims []LazyClaim
	for _, r := range objects {
		if kinds.Of(r) != index.Claim || document.Text(r.Root, "spec", "volumeName") != "" {
			continue
		}
		class := document.Get(r.Root, "spec", "storageClassName")
		if unnamed := document.TypeOf(class) == document.Null; unnamed && lazyByDefault || !unnamed && lazy[class.Value] {
			claims = append(claims, LazyClaim{r, class, n.users[r]})
		}
	}
	return claims
}
