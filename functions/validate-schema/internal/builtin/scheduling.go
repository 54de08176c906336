package builtin

func schedulingChecks() table {
	weight := all(required("weight"), at("weight", between(1, 100)))
	labelKeys := all(at("matchLabelKeys[] mismatchLabelKeys[]", qualified), forbidden(lacks("labelSelector"), "matchLabelKeys", "mismatchLabelKeys"))
	return table{
		// The values of a term that is only preferred may be any text.
		"v1.NodeSelector":            {required("nodeSelectorTerms"), at("nodeSelectorTerms[].matchExpressions[].values[]", labelValue)},
		"v1.PreferredSchedulingTerm": {weight},
		"v1.NodeSelectorTerm": {
			at("matchExpressions[].key", qualified),
			at("matchFields[]", at("key", among("metadata.name")), at("operator", among("In", "NotIn")), at("values", maxEntries(1)), at("values[]", subdomain)),
		},
		"v1.NodeSelectorRequirement": {
			required("key", "operator"), valuesByOperator(), when(is("operator", "Gt", "Lt"), at("values", maxEntries(1))),
		},
		"v1.PodAffinityTerm":         {required("topologyKey"), at("topologyKey", qualified), at("namespaces[]", label), labelKeys},
		"v1.WeightedPodAffinityTerm": {weight, required("podAffinityTerm")},
		"v1.TopologySpreadConstraint": {
			required("maxSkew", "topologyKey", "whenUnsatisfiable"), at("maxSkew minDomains", positive), labelKeys,
			forbidden(is("whenUnsatisfiable", "ScheduleAnyway"), "minDomains"),
		},
		"v1.Toleration": {
			at("key", qualified),
			when(is("operator", "Equal", ""), required("key"), at("value", labelValue)),
			forbidden(is("operator", "Exists"), "value"),
			forbidden(isNot("effect", "NoExecute"), "tolerationSeconds"),
		},
		"v1.Taint": {required("key", "effect"), at("key", qualified), at("value", labelValue)},
	}
}
