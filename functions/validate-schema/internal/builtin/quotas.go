package builtin

import (
	"slices"
	"strings"
)

func quotaChecks() table {
	const amounts = "min max default defaultRequest maxLimitRequestRatio"
	return table{
		"v1.ResourceQuotaSpec": {at("hard", resourceList(quotaResource)), scopesFitResources},
		"v1.ScopedResourceSelectorRequirement": {
			required("scopeName", "operator"), valuesByOperator(),
			when(isNot("scopeName", "PriorityClass", "VolumeAttributesClass", ""), at("operator", among("Exists"))),
		},

		"v1.LimitRangeSpec": {at("limits", unique("type"))},
		"v1.LimitRangeItem": {
			required("type"),
			at("type", resourceName([]string{"Container", "Pod", "PersistentVolumeClaim"})),
			when(is("type", "Container", "Pod"), at(amounts, keys(containerResource))),
			at(amounts, keys(anyResource)),
			forbidden(is("type", "Pod"), "default", "defaultRequest"),
			when(is("type", "PersistentVolumeClaim"), when(lacks("min.storage"), required("max.storage"))),
			limitsAscend, ratiosAreReachable,
		},
	}
}

func scopesFitResources(spec value) {
	compute := strings.Fields("pods cpu memory limits.cpu limits.memory requests.cpu requests.memory")
	scopes := slices.AppendSeq(slices.Collect(spec.each("scopes[]")), spec.each("scopeSelector.matchExpressions[].scopeName"))
	seen := map[string]bool{}
	for _, scope := range scopes {
		allowed := compute
		switch scope.text() {
		case "BestEffort":
			allowed = []string{"pods"}
		case "VolumeAttributesClass":
			allowed = []string{"persistentvolumeclaims", "requests.storage"}
		}
		if seen[scope.text()] || spec.o.Faulty(scope.node) {
			continue
		}
		seen[scope.text()] = true
		if opposite, isNegated := strings.CutPrefix(scope.text(), "Not"); isNegated && seen[opposite] || seen["Not"+scope.text()] {
			scope.invalid("not stand beside its opposite")
		}
		for key, amount := range spec.key("hard").fields() {
			if slices.Contains(quotaNames, key.text()) && !slices.Contains(allowed, key.text()) && !spec.o.Pending(scope.node) {
				amount.conflict("which a quota with the scope %s cannot limit", scope.show())
			}
		}
	}
}

func limitsAscend(item value) {
	order := []string{"min", "defaultRequest", "default", "max"}
	for i, lower := range order {
		for key, low := range item.key(lower).fields() {
			for _, higher := range order[i+1:] {
				if high := item.key(higher).key(key.text()); exceeds(low, high) {
					low.invalid("be at most %s.%s, which is %s", higher, key.text(), high.show())
				}
			}
		}
	}
}

func ratiosAreReachable(item value) {
	for key, ratio := range item.key("maxLimitRequestRatio").fields() {
		q, ok := ratio.quantity()
		least, okLeast := item.key("min").key(key.text()).quantity()
		most, okMost := item.key("max").key(key.text()).quantity()
		switch {
		case !ok:
		case q.CmpInt64(1) < 0:
			ratio.invalid("be at least 1")
		case okLeast && okMost && least.Cmp(most) <= 0 && float64(q.MilliValue())/1000 > float64(most.MilliValue())/float64(least.MilliValue()):
			ratio.invalid("be at most max divided by min")
		}
	}
}
