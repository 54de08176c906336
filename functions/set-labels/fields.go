package setlabels

import (
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize/fieldspec"
)

// These tables follow kustomize's commonLabels, whose own is internal to it. TestAsKustomize compares the two.

const (
	podSpec     = "spec/template/spec/"
	cronPodSpec = "spec/jobTemplate/" + podSpec
	spread      = "topologySpreadConstraints/labelSelector/matchLabels"
)

// fields holds the maps of labels, by what is done to them.
type fields struct {
	// set get every label, and replaced a new value for those that they have.
	set, replaced []fieldspec.Spec
	// affinities get a new value where they have that of the workload's own pods.
	affinities []fieldspec.Spec
}

// fieldsOf returns the fields of a version. The old one is kustomize's commonLabels.
func fieldsOf(old, withSelectors bool) fields {
	metadata := fieldspec.Metadata("labels", old)
	switch {
	case !withSelectors:
		return fields{set: metadata}
	case old:
		return fields{set: slices.Concat(metadata, ownSelectors(), kustomizeSelectors())}
	}
	return fields{set: slices.Concat(metadata, ownSelectors()), replaced: otherSelectors(), affinities: affinityTerms()}
}

// ownSelectors lists the selectors that are made if they are missing, and the claims, which can no more be changed than a workload's selector.
func ownSelectors() []fieldspec.Spec {
	return slices.Concat(
		fieldspec.New("spec/volumeClaimTemplates[]/metadata/labels").Creating().In("StatefulSet"),
		fieldspec.New("spec/selector").Creating().In("Service", "ReplicationController"),
		fieldspec.New("spec/selector/matchLabels").Creating().In("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"),
	)
}

// optionalSelectors lists the selectors that an object may do without, apart from those of its pods.
func optionalSelectors() []fieldspec.Spec {
	return slices.Concat(
		fieldspec.New("spec/selector/matchLabels").In("Job", "PodDisruptionBudget"),
		fieldspec.New("spec/jobTemplate/spec/selector/matchLabels").In("CronJob"),
		fieldspec.New("spec/podSelector/matchLabels").In("NetworkPolicy"),
		fieldspec.New("spec/ingress/from/podSelector/matchLabels").In("NetworkPolicy"),
		fieldspec.New("spec/egress/to/podSelector/matchLabels").In("NetworkPolicy"),
	)
}

// otherSelectors lists the selectors in which a label is replaced, but not added.
func otherSelectors() []fieldspec.Spec {
	return slices.Concat(
		optionalSelectors(),
		fieldspec.New(podSpec+spread).In(fieldspec.Workloads()...),
		fieldspec.New(cronPodSpec+spread).In("CronJob"),
	)
}

// kustomizeSelectors lists the selectors that v0.1 adds to, if they are there.
func kustomizeSelectors() []fieldspec.Spec {
	return slices.Concat(
		optionalSelectors(),
		fieldspec.New(podSpec+spread).In("Deployment", "StatefulSet"),
		affinityTermsAt(podSpec, "Deployment", "StatefulSet"),
	)
}

// affinityTerms lists the selectors by which pods seek or avoid others.
func affinityTerms() []fieldspec.Spec {
	return slices.Concat(affinityTermsAt(podSpec, fieldspec.Workloads()...), affinityTermsAt(cronPodSpec, "CronJob"))
}

func affinityTermsAt(pod string, kinds ...string) []fieldspec.Spec {
	var specs []fieldspec.Spec
	for _, affinity := range []string{"podAffinity", "podAntiAffinity"} {
		for _, term := range []string{"requiredDuringSchedulingIgnoredDuringExecution", "preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm"} {
			specs = append(specs, fieldspec.New(pod+"affinity/"+affinity+"/"+term+"/labelSelector/matchLabels").In(kinds...)...)
		}
	}
	return specs
}
