package builtin

import (
	"crypto/x509"
	"encoding/pem"
	"math"
	"strings"
)

func clusterChecks() table {
	return table{
		"v1.Namespace":     {at("metadata.labels", podSecurityLabels)},
		"v1.NamespaceSpec": {at("finalizers[]", finalizer)},
		"v1.NodeSpec":      {at("taints", unique("key", "effect")), at("podCIDR podCIDRs[]", ipRange), at("podCIDRs", maxEntries(2), unique())},

		"scheduling.k8s.io/v1.PriorityClass": {priorityIsForUsers},

		"node.k8s.io/v1.RuntimeClass": {required("handler"), at("handler", label), at("overhead.podFixed", resourceList(containerResource))},
		"node.k8s.io/v1.Scheduling":   {at("nodeSelector", labels), at("tolerations", unique("key", "operator", "value", "effect"))},

		"coordination.k8s.io/v1.LeaseSpec": {at("leaseDurationSeconds", positive), at("leaseTransitions", natural)},

		"apiregistration.k8s.io/v1.APIService": {required("spec"), namedAfterItsAPI},
		"apiregistration.k8s.io/v1.APIServiceSpec": {
			required("version", "groupPriorityMinimum", "versionPriority"), when(isNot("version", "v1", ""), required("group")),
			at("group", subdomain), at("version", letterLabel),
			at("groupPriorityMinimum", between(1, 20_000)), at("versionPriority", between(1, 1000)),
			forbidden(lacks("service"), "caBundle", "insecureSkipTLSVerify"), exclusive("caBundle", "insecureSkipTLSVerify"),
		},
		"apiregistration.k8s.io/v1.ServiceReference": {required("name", "namespace"), at("port", portNumber)},

		"certificates.k8s.io/v1.CertificateSigningRequest": {required("spec")},
		"certificates.k8s.io/v1.CertificateSigningRequestSpec": {
			required("request", "signerName", "usages"), at("request", certificateRequest), at("usages", unique()), at("expirationSeconds", atLeast(600)),
			at("signerName", form(unlimited, "be a domain and a name, such as example.com/signer", func(name string) bool {
				domain, path, _ := strings.Cut(name, "/")
				return strings.Contains(domain, ".") && isSubdomain(domain) && isSubdomain(path)
			})),
		},
	}
}

var podSecurityVersion = form(unlimited, `be "latest" or a release, such as v1.34`, matches(`^(latest|v1\.(0|[1-9]\d*))$`))

// podSecurityLabels holds the demands of the admission plug-in PodSecurity, which is on by default.
func podSecurityLabels(labels value) {
	for _, mode := range []string{"enforce", "audit", "warn"} {
		if level := labels.key("pod-security.kubernetes.io/" + mode); level.present() {
			among("privileged", "baseline", "restricted")(level)
		}
		if version := labels.key("pod-security.kubernetes.io/" + mode + "-version"); version.present() {
			podSecurityVersion(version)
		}
	}
}

func priorityIsForUsers(class value) {
	switch name := class.get("metadata.name"); {
	case name.text() == "system-node-critical", name.text() == "system-cluster-critical":
	case strings.HasPrefix(name.text(), "system-"):
		name.invalid(`not start with "system-"`)
	default:
		at("value", between(math.MinInt32, 1_000_000_000))(class)
	}
}

func namedAfterItsAPI(service value) {
	name, version := service.get("metadata.name"), service.get("spec.version")
	want := version.text() + "." + service.get("spec.group").text()
	if name.given() && version.given() && name.text() != want && service.settled("spec.version", "spec.group") {
		name.invalid("be spec.version and spec.group, joined by a dot")
	}
}

func certificateRequest(v value) {
	data, _ := v.bytes()
	if block, _ := pem.Decode(data); block != nil && block.Type == "CERTIFICATE REQUEST" {
		if request, err := x509.ParseCertificateRequest(block.Bytes); err == nil && request.CheckSignature() == nil {
			return
		}
	}
	v.invalid("be a signed certificate request in PEM, encoded in base64")
}
