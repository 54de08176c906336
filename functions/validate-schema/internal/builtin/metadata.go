package builtin

import (
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// leaveToOthers sets aside the faults of metadata that every function reports, and the namespace, which is validate-namespace's.
func leaveToOthers(o *rules.Object) {
	metadata := value{o: o, node: document.Get(o.Root, "metadata")}
	isNoMap := func(v value) bool { return v.present() && document.TypeOf(v.node) != document.Map }
	for _, v := range []value{metadata, metadata.key("labels"), metadata.key("annotations")} {
		if isNoMap(v) {
			o.SetAside(v.node)
		}
	}
	for _, name := range []string{"labels", "annotations"} {
		for _, entry := range metadata.key(name).fields() {
			if entry.present() && !entry.isString() {
				o.SetAside(entry.node)
			}
		}
	}
	if namespace := metadata.key("namespace"); namespace.present() {
		o.SetAside(namespace.node)
	}
	if name := metadata.key("name"); name.present() && kinds.Of(o.Resource) == (kinds.GroupKind{Kind: "Namespace"}) {
		o.SetAside(name.node)
	}
}

// A naming holds the checks of an object's name, and of its generateName.
type naming struct{ name, prefix check }

var (
	usualNaming = naming{subdomain, subdomainPrefix}
	looseNaming = naming{pathSegment, pathSegment}
)

func namingOf(kind string) naming {
	switch kind {
	case "Service":
		return naming{serviceName, subdomainPrefix}
	case "StatefulSet":
		return naming{label, subdomainPrefix}
	case "CronJob":
		return naming{all(maxLength(52), subdomain), subdomainPrefix} // each Job gets 11 characters more
	case "IPAddress":
		return naming{ipAddress, pathSegment}
	case "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "PodDisruptionBudget", "APIService",
		"CertificateSigningRequest", "ClusterTrustBundle", "Event", "LeaseCandidate":
		return looseNaming
	}
	return usualNaming
}

func checkMetadata(object value, n naming) {
	metadata := object.key("metadata")
	if object.o.Faulty(metadata.node) || strings.HasSuffix(object.o.Kind(), "Review") && kinds.Builtin(kinds.Of(object.o.Resource)) {
		return // a review is a request, and needs no name
	}
	if metadata.key("name").blank() && metadata.key("generateName").blank() && object.o.Kind() != "LimitRange" { // the server names that itself
		required("metadata.name")(object)
	}
	at("name", n.name)(metadata)
	at("generateName", n.prefix)(metadata)
	metadataChecks()(metadata)
}

var metadataChecks = sync.OnceValue(func() check {
	return all(
		at("labels", labels),
		at("annotations", annotations),
		at("generation", natural),
		at("finalizers[]", qualified),
		at("ownerReferences[]", required("apiVersion", "kind", "name", "uid")),
	)
})

// builtinFinalizers holds what custom resources only draw a warning for.
var builtinFinalizers = sync.OnceValue(func() check {
	return when(isNot("kind", "CustomResourceDefinition", "APIService", "PodDisruptionBudget", "ValidatingWebhookConfiguration",
		"MutatingWebhookConfiguration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "RuntimeClass", "Lease", "IngressClass"),
		at("metadata.finalizers[]", finalizer))
})

var finalizer = all(qualified, form(unlimited, "have a prefix, as in example.com/cleanup", func(name string) bool {
	return strings.Contains(name, "/") || name == "kubernetes" || name == "orphan" || name == "foregroundDeletion"
}))
