package builtin

import "math"

func flowChecks() table {
	const group = "flowcontrol.apiserver.k8s.io/v1."
	verbs := all(required("verbs"), at("verbs", aloneIfPresent("*")),
		at("verbs[]", among("*", "get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "proxy")))
	return table{
		group + "FlowSchema": {
			required("spec.priorityLevelConfiguration.name"), at("spec.priorityLevelConfiguration.name", subdomain),
			when(isNot("metadata.name", "exempt"), when(isNot("spec.matchingPrecedence", "0"), at("spec.matchingPrecedence", between(2, 10_000)))),
		},
		group + "FlowDistinguisherMethod": {required("type"), at("type", among("ByUser", "ByNamespace"))},
		group + "PolicyRulesWithSubjects": {required("subjects"), anyOf("resourceRules", "nonResourceRules")},
		group + "Subject":                 {union("kind", "ServiceAccount", "User", "Group")},
		group + "ServiceAccountSubject":   {required("name", "namespace"), at("name", orWildcard(subdomain)), at("namespace", label)},
		group + "UserSubject":             {required("name")},
		group + "GroupSubject":            {required("name")},
		group + "ResourcePolicyRule": {
			verbs, required("apiGroups", "resources"), when(isNotTrue("clusterScope"), required("namespaces")),
			at("apiGroups resources namespaces", aloneIfPresent("*")), at("namespaces[]", orWildcard(label)),
		},
		group + "NonResourcePolicyRule": {
			verbs, required("nonResourceURLs"), at("nonResourceURLs", aloneIfPresent("*")),
			at("nonResourceURLs[]", orWildcard(form(unlimited, `be a path with no space, which may end in "/*"`, matches(`^(/[^/* ]+)*(/[^/* ]*|/\*)$`)))),
		},

		group + "PriorityLevelConfiguration": {
			required("spec.type"), at("spec.type", among("Limited", "Exempt")),
			when(isNot("metadata.name", "exempt"), at("spec.type", among("Limited"))),
			when(is("spec.type", "Limited"), required("spec.limited")), forbidden(is("spec.type", "Limited"), "spec.exempt"),
		},
		group + "LimitedPriorityLevelConfiguration": {
			required("limitResponse"), at("nominalConcurrencyShares borrowingLimitPercent", natural), at("lendablePercent", between(0, 100)),
		},
		group + "LimitResponse": {
			required("type"), at("type", among("Queue", "Reject")),
			when(is("type", "Queue"), required("queuing")), forbidden(is("type", "Reject"), "queuing"),
		},
		// In these, 0 stands for the default.
		group + "QueuingConfiguration": {at("handSize queueLengthLimit", natural), at("queues", between(0, 10_000_000)), handFitsQueues},
	}
}

func orWildcard(c check) check {
	return func(v value) {
		if v.text() != "*" {
			c(v)
		}
	}
}

func handFitsQueues(queuing value) {
	const hashBits = 60
	size, queues := queuing.key("handSize"), queuing.key("queues")
	hand, count := size.integerOr(0), queues.integerOr(0)
	if hand == 0 {
		hand, size = 8, queues
	}
	if count == 0 {
		count = 64
	}
	if (hand > count || math.Ceil(math.Log2(float64(count))*float64(hand)) > hashBits) && queuing.settled("handSize", "queues") {
		size.invalid("leave handSize, which is 8 by default, at most queues, and handSize times log2(queues) at most %d", hashBits)
	}
}
