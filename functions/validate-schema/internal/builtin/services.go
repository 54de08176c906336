package builtin

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"
)

func serviceChecks() table {
	return table{
		"v1.Service": {required("spec"), sourceRangesAnnotation},
		"v1.ServiceSpec": {
			when(isNot("type", "ExternalName"), when(isNot("clusterIP", "None"), required("ports"))),
			at("ports", severalNeedNames, unique("name"), unique("port", "protocol=TCP"), unique("nodePort", "protocol=TCP")),
			at("selector", labels),
			at("clusterIP clusterIPs[]", clusterIP), at("clusterIPs", maxEntries(2), unique()), at("ipFamilies", unique()),
			at("externalIPs[]", routableIP),
			at("loadBalancerSourceRanges[]", sourceRanges),
			at("loadBalancerClass", qualified),
			at("healthCheckNodePort", portNumber),
			at("trafficDistribution", among("PreferClose", "PreferSameZone", "PreferSameNode")),
			when(is("sessionAffinity", "ClientIP"), at("sessionAffinityConfig.clientIP.timeoutSeconds", between(1, 86400))),
			when(is("type", "ExternalName"), required("externalName"), at("externalName", externalName)),
			when(is("clusterIP", "None"), forbidden(is("type", "NodePort", "LoadBalancer"), "clusterIP")),
			when(lacks("externalIPs"), forbidden(isNot("type", "NodePort", "LoadBalancer"), "externalTrafficPolicy")),
			forbidden(is("type", "ExternalName"), "clusterIP", "ipFamilies", "ipFamilyPolicy"),
			forbidden(isNot("type", "NodePort", "LoadBalancer", "ExternalName"), "ports[].nodePort"),
			forbidden(isNot("type", "LoadBalancer"), "loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts", "healthCheckNodePort"),
			forbidden(isNot("externalTrafficPolicy", "Local"), "healthCheckNodePort"),
			forbidden(lacks("clusterIP"), "clusterIPs"),
			when(is("ipFamilyPolicy", "SingleStack"), at("ipFamilies clusterIPs", maxEntries(1))),
			firstClusterIPAgrees,
		},
		"v1.ServicePort": {
			required("port"), at("port nodePort", portNumber), at("name", label), at("appProtocol", qualified),
			when(isNot("targetPort", "", "0"), at("targetPort", port)), // these stand for the port itself
		},

		"v1.EndpointSubset":  {anyOf("addresses", "notReadyAddresses"), at("ports", severalNeedNames)},
		"v1.EndpointAddress": {required("ip"), at("ip", routableIP), at("hostname", label), at("nodeName", subdomain)},
		"v1.EndpointPort":    {required("port"), at("port", portNumber), at("name", label), at("appProtocol", qualified)},

		"discovery.k8s.io/v1.EndpointSlice": {
			required("addressType"), at("endpoints", maxEntries(1000)), at("ports", unique("name")),
			when(is("addressType", "IPv4"), at("endpoints[].addresses[]", routableIP, form(unlimited, "be an IPv4 address", netutils.IsIPv4String))),
			when(is("addressType", "IPv6"), at("endpoints[].addresses[]", routableIP, form(unlimited, "be an IPv6 address", netutils.IsIPv6String))),
			when(is("addressType", "FQDN"), at("endpoints[].addresses[]", form(254, "be a full domain name", passesAt(validation.IsFullyQualifiedDomainName)))),
		},
		"discovery.k8s.io/v1.Endpoint": {required("addresses"), at("addresses", maxEntries(100)), at("hostname", label), at("nodeName", subdomain)},
		"discovery.k8s.io/v1.EndpointHints": {
			at("forZones forNodes", maxEntries(8), unique("name")), at("forZones[].name", labelValue), at("forNodes[].name", subdomain),
		},
		"discovery.k8s.io/v1.EndpointPort": {when(isNot("name", ""), at("name", label)), at("appProtocol", qualified)},
	}
}

var (
	clusterIP    = form(unlimited, `be an IP address or "None"`, func(text string) bool { return text == "None" || netutils.ParseIPSloppy(text) != nil })
	externalName = form(254, "be a domain name in lower case", func(text string) bool { return isSubdomain(strings.TrimSuffix(text, ".")) })
	sourceRanges = form(unlimited, "be a range of addresses, such as 10.0.0.0/8", func(text string) bool {
		for part := range strings.SplitSeq(text, ",") {
			if parseRange(strings.TrimSpace(part)) == nil {
				return false
			}
		}
		return true
	})
)

func severalNeedNames(ports value) {
	if ports.count() > 1 {
		at("[]", required("name"))(ports)
	}
}

func firstClusterIPAgrees(spec value) {
	for first := range spec.key("clusterIPs").items() {
		if spec.key("clusterIP").given() && first.text() != spec.key("clusterIP").text() && spec.settled("clusterIP") {
			first.invalid("be the same as clusterIP")
		}
		return
	}
}

func sourceRangesAnnotation(service value) {
	ranges := service.get("metadata.annotations").key("service.beta.kubernetes.io/load-balancer-source-ranges")
	if strings.TrimSpace(ranges.text()) != "" && !service.get("spec.loadBalancerSourceRanges").given() {
		sourceRanges(ranges)
	}
}
