package live

import (
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Job is the kind of a Job.
var Job = kinds.GroupKind{Group: "batch", Kind: "Job"}

// Needs tells which objects of a set cannot become ready without others of it.
type Needs struct {
	// Pods holds the needs of the workloads that start pods at once.
	Pods   []Need
	Claims []LazyClaim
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

// FindNeeds reads the needs of the objects in an index.
func FindNeeds(x *index.Index) Needs {
	var needs Needs
	users := map[*document.Resource][]*document.Resource{}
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
				users[needed] = append(users[needed], r)
			}
			if startsPods {
				needs.Pods = append(needs.Pods, Need{r, needed, ref.NameNode})
			}
		}
		for _, template := range document.Items(r.Root, "spec", "volumeClaimTemplates") {
			name := document.Text(template, "metadata", "name") + "-" + r.Name() + "-0"
			if first := x.Get(index.ID{GroupKind: index.Claim, Namespace: x.ID(r).Namespace, Name: name}); first != nil {
				users[first] = append(users[first], r)
			}
		}
	}
	needs.Claims = lazyClaims(x.Objects(), users)
	return needs
}

func lazyClaims(objects []*document.Resource, users map[*document.Resource][]*document.Resource) []LazyClaim {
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
	var claims []LazyClaim
	for _, r := range objects {
		if kinds.Of(r) != index.Claim || document.Text(r.Root, "spec", "volumeName") != "" {
			continue
		}
		class := document.Get(r.Root, "spec", "storageClassName")
		if unnamed := document.TypeOf(class) == document.Null; unnamed && lazyByDefault || !unnamed && lazy[class.Value] {
			claims = append(claims, LazyClaim{r, class, users[r]})
		}
	}
	return claims
}
