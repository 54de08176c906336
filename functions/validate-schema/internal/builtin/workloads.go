package builtin

func workloadChecks() table {
	// replicated is what all workloads whose pods never end have in common.
	replicated := all(
		required("template"),
		at("replicas minReadySeconds", natural),
		at("template.spec.restartPolicy", among("Always")),
		at("template.spec.activeDeadlineSeconds", func(v value) { v.conflict("which only the pods of a Job may have") }),
		mountsHaveVolumes("template.spec"),
		selectsTemplate,
	)
	selector := all(required("selector"), at("selector", anyOf("matchLabels", "matchExpressions")))
	return table{
		"apps/v1.Deployment":         {required("spec")},
		"apps/v1.DeploymentSpec":     {selector, replicated, at("revisionHistoryLimit", natural), deadlineFollowsReadiness},
		"apps/v1.DeploymentStrategy": {forbidden(is("type", "Recreate"), "rollingUpdate")},
		"apps/v1.RollingUpdateDeployment": {
			at("maxUnavailable", share), at("maxSurge", amount),
			func(v value) {
				if amountOr(v.key("maxUnavailable"), 25) == 0 && amountOr(v.key("maxSurge"), 25) == 0 && v.settled("maxSurge") {
					v.key("maxUnavailable").invalid("not be 0 when maxSurge is 0")
				}
			},
		},

		"apps/v1.ReplicaSet":       {required("spec")},
		"apps/v1.ReplicaSetSpec":   {selector, replicated},
		"v1.ReplicationController": {required("spec")},
		"v1.ReplicationControllerSpec": {
			replicated, when(lacks("selector"), required("template.metadata.labels")),
		},

		"apps/v1.DaemonSet":     {required("spec")},
		"apps/v1.DaemonSetSpec": {selector, replicated, at("revisionHistoryLimit", natural)},
		"apps/v1.DaemonSetUpdateStrategy": {
			when(is("type", "RollingUpdate", ""), at("rollingUpdate", at("maxUnavailable maxSurge", share), surgesOrStops)),
		},

		"apps/v1.StatefulSet": {required("spec")},
		"apps/v1.StatefulSetSpec": {
			at("volumeClaimTemplates[]", required("metadata.name"), at("metadata.name", label)),
			selector, replicated, at("ordinals.start", natural), when(isNot("serviceName", ""), at("serviceName", label)),
		},
		"apps/v1.StatefulSetUpdateStrategy":                       {forbidden(is("type", "OnDelete"), "rollingUpdate")},
		"apps/v1.RollingUpdateStatefulSetStrategy":                {at("partition", natural), at("maxUnavailable", share, positive)},
		"apps/v1.StatefulSetPersistentVolumeClaimRetentionPolicy": {at("whenDeleted whenScaled", among("Retain", "Delete"))},

		"apps/v1.ControllerRevision": {required("data"), at("revision", natural)},

		"policy/v1.PodDisruptionBudgetSpec": {exclusive("minAvailable", "maxUnavailable"), at("minAvailable maxUnavailable", share)},
	}
}

func deadlineFollowsReadiness(spec value) {
	deadline, ready := spec.key("progressDeadlineSeconds"), spec.key("minReadySeconds")
	switch {
	case deadline.integerOr(600) > max(ready.integerOr(0), 0):
	case deadline.present():
		deadline.invalid("be greater than minReadySeconds, which is %d", ready.integerOr(0))
	case spec.settled("progressDeadlineSeconds"):
		ready.invalid("be less than progressDeadlineSeconds, which is 600 by default")
	}
}

// surgesOrStops demands that a DaemonSet has exactly one way to replace a pod.
func surgesOrStops(update value) {
	unavailable, surge := update.key("maxUnavailable"), update.key("maxSurge")
	stops, surges := amountOr(unavailable, 1) != 0, amountOr(surge, 0) != 0
	switch {
	case stops != surges || !update.settled("maxUnavailable", "maxSurge"):
	case surges:
		surge.invalid("be 0 unless maxUnavailable is 0")
	default:
		unavailable.invalid("not be 0 when maxSurge is 0")
	}
}
