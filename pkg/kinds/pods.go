package kinds

import "github.com/krmpipe/krmpipe/pkg/document"

// PodSpec returns the spec of the pods that a built-in workload runs, or nil for any other object.
func PodSpec(r *document.Resource) *document.Node {
	switch Of(r) {
	case GroupKind{"", "Pod"}:
		return document.Get(r.Root, "spec")
	case GroupKind{"batch", "CronJob"}:
		return document.Get(r.Root, "spec", "jobTemplate", "spec", "template", "spec")
	case GroupKind{"", "ReplicationController"}, GroupKind{"batch", "Job"}, GroupKind{"apps", "Deployment"},
		GroupKind{"apps", "ReplicaSet"}, GroupKind{"apps", "StatefulSet"}, GroupKind{"apps", "DaemonSet"}:
		return document.Get(r.Root, "spec", "template", "spec")
	}
	return nil
}
