package builtin

import "slices"

func autoscalerChecks() table {
	replicas := all(
		required("scaleTargetRef", "maxReplicas"), at("maxReplicas", positive), minReplicas, ordered("minReplicas", "maxReplicas"),
		since(34, at("scaleTargetRef", when(isNot("kind", "ReplicationController", ""),
			required("apiVersion"), at("apiVersion", form(unlimited, "have a group, as in apps/v1", matches(`^[^/]+/[^/]*$`)))))),
	)
	reference := []check{required("kind", "name"), at("kind name", pathSegment)}
	utilization := at("target", oneOf("averageUtilization", "averageValue"))
	return table{
		"autoscaling/v1.HorizontalPodAutoscaler":     {required("spec")},
		"autoscaling/v1.HorizontalPodAutoscalerSpec": {replicas, at("targetCPUUtilizationPercentage", positive)},
		"autoscaling/v1.CrossVersionObjectReference": reference,

		"autoscaling/v2.HorizontalPodAutoscaler":     {required("spec")},
		"autoscaling/v2.HorizontalPodAutoscalerSpec": {replicas},
		"autoscaling/v2.CrossVersionObjectReference": reference,
		"autoscaling/v2.MetricSpec":                  {union("type", "Resource", "ContainerResource", "Pods", "Object", "External")},
		"autoscaling/v2.ResourceMetricSource":        {required("name", "target"), utilization},
		"autoscaling/v2.ContainerResourceMetricSource": {
			required("name", "container", "target"), at("name", containerResource), at("container", label), utilization,
		},
		"autoscaling/v2.PodsMetricSource":     {required("metric", "target.averageValue")},
		"autoscaling/v2.ObjectMetricSource":   {required("describedObject", "metric", "target"), at("target", anyOf("value", "averageValue"))},
		"autoscaling/v2.ExternalMetricSource": {required("metric", "target"), at("target", oneOf("value", "averageValue"))},
		"autoscaling/v2.MetricIdentifier":     {required("name"), at("name", pathSegment)},
		"autoscaling/v2.MetricTarget": {
			required("type"), at("type", among("Utilization", "Value", "AverageValue")),
			at("value averageValue", positiveQuantity), at("averageUtilization", positive),
		},
		"autoscaling/v2.HPAScalingRules": {
			at("stabilizationWindowSeconds", between(0, 3600)), at("selectPolicy", among("Max", "Min", "Disabled")), at("tolerance", naturalQuantity),
			when(condition{path: "policies", holds: value.present}, required("policies")), // only an absent list gets the default
		},
		"autoscaling/v2.HPAScalingPolicy": {
			required("type", "value", "periodSeconds"),
			at("type", among("Pods", "Percent")), at("value", positive), at("periodSeconds", between(1, 1800)),
		},
	}
}

// minReplicas may be 0 since 1.37, with a metric that needs no pod to measure.
func minReplicas(spec value) {
	types := spec.textsAt("metrics[].type")
	if slices.Contains(types, "Object") || slices.Contains(types, "External") || spec.o.Fragment() {
		at("minReplicas", natural, before(37, positive))(spec)
	} else {
		at("minReplicas", positive)(spec)
	}
}
