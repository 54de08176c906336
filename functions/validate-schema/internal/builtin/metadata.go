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

// nameOf returns the check of a built-in kind's name, or nil for a kind that is a request, and needs none.
func nameOf(gk kinds.GroupKind) check {
	switch gk.Kind {
	case "Service":
		return serviceName
	case "StatefulSet":
		return label
	case "CronJob":
		return all(maxLength(52), subdomain) // each Job gets 11 characters more
	case "IPAddress":
		return ipAddress
	case "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "PodDisruptionBudget", "APIService",
		"CertificateSigningRequest", "ClusterTrustBundle", "Event", "LeaseCandidate":
		return pathSegment
	}
	if strings.HasSuffix(gk.Kind, "Review") {
		return nil
	}
	return subdomain
}

func checkMetadata(object value, name check) {
	metadata := object.key("metadata")
	if object.o.Faulty(metadata.node) || name == nil {
		return
	}
	if metadata.key("name").blank() && metadata.key("generateName").blank() && object.o.Kind() != "LimitRange" { // the server names that itself
		required("metadata.name")(object)
	}
	at("name", name)(metadata)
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
