package builtin

import (
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"
)

func networkChecks() table {
	const group = "networking.k8s.io/v1."
	reference := all(required("kind", "name"), at("kind name", pathSegment), at("apiGroup", subdomain))
	return table{
		group + "Ingress":     {required("spec"), classesAgree},
		group + "IngressSpec": {anyOf("rules", "defaultBackend"), at("ingressClassName", subdomain)},
		group + "IngressTLS":  {at("hosts[]", host), at("secretName", subdomain)},
		group + "IngressRule": {
			at("host", host, form(unlimited, "be a name, and no IP address", func(text string) bool { return netutils.ParseIPSloppy(text) == nil })),
		},
		group + "HTTPIngressRuleValue": {required("paths")},
		group + "HTTPIngressPath": {
			required("pathType", "backend"), at("path", absolutePath),
			when(is("pathType", "Exact", "Prefix"), required("path"), at("path", cleanURLPath)),
		},
		group + "IngressBackend":        {oneOf("service", "resource"), at("resource", reference)},
		group + "IngressServiceBackend": {required("name", "port"), at("name", serviceName)},
		group + "ServiceBackendPort":    {oneOf("number", "name"), at("number", portNumber), at("name", portName)},

		group + "IngressClass": {required("spec.controller"), at("spec.controller", maxLength(250), domainPath)},
		group + "IngressClassParametersReference": {
			reference, at("scope", among("Cluster", "Namespace")), at("namespace", label),
			when(is("scope", "Namespace"), required("namespace")), forbidden(isNot("scope", "Namespace"), "namespace"),
		},

		group + "NetworkPolicySpec": {at("policyTypes", maxEntries(2))},
		group + "NetworkPolicyPeer": {
			anyOf("podSelector", "namespaceSelector", "ipBlock"), exclusive("ipBlock", "podSelector"), exclusive("ipBlock", "namespaceSelector"),
		},
		group + "NetworkPolicyPort": {
			at("port endPort", port), ordered("port", "endPort"),
			forbidden(lacks("port"), "endPort"), forbidden(condition{"port", value.isString, "when port is a name"}, "endPort"),
		},
		group + "IPBlock": {required("cidr"), at("cidr except[]", ipRange), exceptionsLieInside},

		group + "ServiceCIDR":     {required("spec.cidrs"), at("spec.cidrs", maxEntries(2), unique()), at("spec.cidrs[]", ipRange)},
		group + "IPAddress":       {required("spec.parentRef")},
		group + "ParentReference": {required("resource", "name"), at("group", subdomain), at("resource name namespace", pathSegment)},
	}
}

var (
	host = form(253, `be a domain name in lower case, which may start with "*."`, func(text string) bool {
		return isSubdomain(text) || len(validation.IsWildcardDNS1123Subdomain(text)) == 0
	})
	isUncleanURLPath = matches(`//|/\.\.?(/|$)|%2[fF]`)
	cleanURLPath     = form(unlimited, `have no "//", "/./", "/../" or "%2F", unless pathType is ImplementationSpecific`,
		func(text string) bool { return !isUncleanURLPath(text) })
)

func classesAgree(ingress value) {
	annotation, class := ingress.get("metadata.annotations").key("kubernetes.io/ingress.class"), ingress.get("spec.ingressClassName")
	if annotation.present() && class.present() && annotation.text() != class.text() && ingress.settled("spec.ingressClassName") {
		annotation.invalid("be the same as spec.ingressClassName, or be left out")
	}
}

func exceptionsLieInside(block value) {
	whole := parseRange(block.key("cidr").text())
	for exception := range block.each("except[]") {
		part := parseRange(exception.text())
		if whole == nil || part == nil {
			continue
		}
		wholeBits, _ := whole.Mask.Size()
		partBits, _ := part.Mask.Size()
		if !whole.Contains(part.IP) || partBits <= wholeBits {
			exception.invalid("be a smaller range inside cidr")
		}
	}
}
