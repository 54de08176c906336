package fieldspec

import "slices"

// Workloads lists the built-in kinds that have a pod's template at spec/template.
func Workloads() []string {
	return []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job"}
}

// Metadata returns the places of "labels" or "annotations" in an object and in its templates, as
// kustomize's commonAnnotations has them. makeTemplates says that a missing template is made too, as it is there.
func Metadata(field string, makeTemplates bool) []Spec {
	at := func(template string) Spec {
		spec := New(template + "metadata/" + field).Creating()
		if !makeTemplates {
			spec.existing = len(spec.Keys) - 2
		}
		return spec
	}
	return slices.Concat(
		[]Spec{at("")},
		at("spec/template/").In(Workloads()...),
		at("spec/jobTemplate/").In("CronJob"),
		at("spec/jobTemplate/spec/template/").In("CronJob"),
	)
}
