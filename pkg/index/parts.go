package index

import (
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Parts returns the names of all the keys, ports or listeners that the object has in a cluster.
// It returns none if they are not known.
func (e Entry) Parts(sort PartSort) []string {
	spec := document.Get(e.Source.Root, "spec")
	var names []string
	switch kind := kinds.Of(e.Source); {
	case sort == Key && e.Made:
		names = madeKeys(kind, spec)
	case e.Made:
	case sort == Key && !isFilledLater(e.Source):
		names = keysOf(e.Source.Root, "data", "stringData", "binaryData")
	case sort == Port && kind == Service && document.Text(spec, "type") != "ExternalName":
		names = texts(spec, "ports.port", "ports.name")
	case sort == Port && kind == Gateway:
		names = texts(spec, "listeners.port")
	case sort == Listener && kind == Gateway:
		names = texts(spec, "listeners.name")
	}
	if slices.ContainsFunc(names, func(name string) bool { return name == "" || kinds.Placeholder(name) }) {
		return nil
	}
	return names
}

func keysOf(n *document.Node, fields ...string) []string {
	var names []string
	for _, field := range fields {
		for key := range document.Fields(document.Get(n, field)) {
			names = append(names, key.Value)
		}
	}
	return names
}

// isFilledLater reports a Secret or a ConfigMap to which a controller adds keys.
func isFilledLater(r *document.Resource) bool {
	marks := []string{
		"kubernetes.io/service-account.name", "secret-generator.", "replicator.v1.mittwald.de/replicate-from", "reflector.v1.k8s.emberstack.com/reflects",
		"service.beta.openshift.io/inject", "service.alpha.openshift.io/inject", "config.openshift.io/inject", "sealedsecrets.bitnami.com/",
		"cert-manager.io/", "avp.kubernetes.io/", "kustomize.toolkit.fluxcd.io/ssa",
	}
	metadata := document.Get(r.Root, "metadata")
	return hasKey(document.Get(metadata, "annotations"), marks...) || hasKey(document.Get(metadata, "labels"), marks...)
}

// madeKeys returns the keys of the Secret that a custom resource makes, if its spec lists them all.
func madeKeys(kind kinds.GroupKind, spec *document.Node) []string {
	switch kind {
	case sealedSecret:
		return append(keysOf(spec, "encryptedData"), keysOf(document.Get(spec, "template"), "data")...)
	case certificate:
		if document.Get(spec, "keystores") == nil && document.Get(spec, "additionalOutputFormats") == nil {
			return []string{"tls.crt", "tls.key", "ca.crt"}
		}
	case externalSecret:
		return externalKeys(spec)
	}
	return nil
}

func externalKeys(spec *document.Node) []string {
	template := document.Get(spec, "target", "template")
	templated := keysOf(template, "data")
	switch policy := document.Text(spec, "target", "creationPolicy"); {
	case policy == "Merge", policy == "None", document.Get(template, "templateFrom") != nil:
		return nil
	case len(templated) > 0 && document.Text(template, "mergePolicy") != "Merge":
		return templated
	case document.Get(spec, "dataFrom") != nil:
		return nil
	}
	return append(templated, texts(spec, "data.secretKey")...)
}
