package builtin

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

func resourceChecks() table {
	return table{
		"v1.ResourceRequirements": {requestsFitLimits, hugePagesHaveCompany, at("claims", unique("name", "request"))},
		"v1.ResourceClaim":        {required("name"), at("request", label)},
	}
}

// outlandish matches a quantity that would take minutes to compute with.
var outlandish = matches(`[eE][-+]?\d{4}|\d{100}`)

// quantity reads a quantity that has no finding.
func (v value) quantity() (q resource.Quantity, ok bool) {
	text := strings.Trim(v.text(), " ")
	if v.o.Faulty(v.node) || len(text) > 5 && outlandish(text) {
		return q, false
	}
	q, err := resource.ParseQuantity(text)
	return q, err == nil
}

func isQuantity(v value) bool {
	_, ok := v.quantity()
	return ok || !v.isString() || outlandish(v.text())
}

func naturalQuantity(v value) {
	if q, ok := v.quantity(); ok && q.Sign() < 0 {
		v.invalid("not be negative")
	}
}

func positiveQuantity(v value) {
	if q, ok := v.quantity(); ok && q.Sign() <= 0 {
		v.invalid("be greater than 0")
	}
}

// exceeds reports whether two quantities are known, and the first is the greater.
func exceeds(a, b value) bool {
	x, okX := a.quantity()
	y, okY := b.quantity()
	return okX && okY && x.Cmp(y) > 0
}

// The names of resources that need no prefix, beside those of huge pages.
var (
	computeNames = []string{"cpu", "memory", "ephemeral-storage"}
	countNames   = strings.Fields(`pods resourcequotas services replicationcontrollers secrets configmaps persistentvolumeclaims
		services.nodeports services.loadbalancers`)
	quotaNames = slices.Concat(computeNames, countNames, strings.Fields(`requests.cpu requests.memory requests.storage
		requests.ephemeral-storage limits.cpu limits.memory limits.ephemeral-storage`))

	containerResource = resourceName(computeNames, "hugepages-")
	podResource       = resourceName([]string{"cpu", "memory"}, "hugepages-")
	quotaResource     = resourceName(quotaNames, "hugepages-", "requests.hugepages-")
	anyResource       = resourceName(append([]string{"storage"}, quotaNames...), "hugepages-", "requests.hugepages-")
)

// resourceName takes some names, those with some prefixes, and any that has a domain.
func resourceName(names []string, prefixes ...string) check {
	return func(v value) {
		name := v.text()
		switch {
		case slices.Contains(names, name):
		case strings.Contains(name, "/") || slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
			qualified(v)
		case finding.Nearest(name, names) != "":
			v.o.NotAmong(v.node, names)
		default:
			v.invalid("be %s, or have a prefix as in example.com/gpu", finding.Quoted(names, "or"))
		}
	}
}

// isExtended reports whether a resource is one that a node's plug-in offers in whole pieces.
func isExtended(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, "kubernetes.io/") && !strings.HasPrefix(name, "requests.")
}

// resourceList checks a map of quantities.
func resourceList(name check) check {
	return func(list value) {
		for key, amount := range list.fields() {
			name(key)
			naturalQuantity(amount)
			q, ok := amount.quantity()
			if ok && (isExtended(key.text()) || slices.Contains(countNames, key.text())) && q.MilliValue()%1000 != 0 {
				amount.invalid("be a whole number")
			}
		}
	}
}

func requestsFitLimits(v value) {
	for key, request := range v.key("requests").fields() {
		limit := v.key("limits").key(key.text())
		isExact := (isExtended(key.text()) || strings.HasPrefix(key.text(), "hugepages-")) && isQualified(key.text())
		switch {
		case isExact && limit.node == nil && v.settled("limits"):
			request.conflict("which needs a limit of the same size")
		case isExact && (exceeds(request, limit) || exceeds(limit, request)):
			request.invalid("be the same as the limit, which is %s", limit.show())
		case exceeds(request, limit):
			request.invalid("be at most the limit, which is %s", limit.show())
		}
	}
}

func hugePagesHaveCompany(v value) {
	for key, amount := range v.key("limits").fields() {
		size, isHuge := strings.CutPrefix(key.text(), "hugepages-")
		if !isHuge || outlandish(size) {
			continue
		}
		page, err := resource.ParseQuantity(size)
		if q, ok := amount.quantity(); err != nil || page.Value() <= 0 {
			key.invalid("end in the size of a page, as in hugepages-2Mi")
		} else if ok && q.Value()%page.Value() != 0 {
			amount.invalid("be a multiple of %s", size)
		}
		if len(v.textsAt("limits.cpu", "limits.memory", "requests.cpu", "requests.memory")) == 0 && v.settled("limits", "requests") {
			amount.conflict("which needs a request or a limit for cpu or memory")
		}
	}
}

// podHoldsContainers compares the resources of a whole pod with those of its containers.
func podHoldsContainers(spec value) {
	for key, limit := range spec.get("resources.limits").fields() {
		for own := range spec.each("containers[].resources.limits") {
			if exceeds(own.key(key.text()), limit) {
				own.key(key.text()).invalid("be at most the pod's limit, which is %s", limit.show())
			}
		}
	}
	for key, request := range spec.get("resources.requests").fields() {
		var sum resource.Quantity
		for own := range spec.each("containers[].resources.requests") {
			q, _ := own.key(key.text()).quantity()
			sum.Add(q)
		}
		if q, ok := request.quantity(); ok && sum.Cmp(q) > 0 {
			request.invalid("be at least the sum of the containers' requests")
		}
	}
}
