package index

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// HelmRelease is Flux's kind for the release of a chart.
var HelmRelease = kinds.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}

var (
	externalSecret = kinds.GroupKind{Group: externalSecrets, Kind: "ExternalSecret"}
	sealedSecret   = kinds.GroupKind{Group: "bitnami.com", Kind: "SealedSecret"}
	certificate    = kinds.GroupKind{Group: certManager, Kind: "Certificate"}
)

// MakesOthers reports a HelmRelease, or a custom resource whose operator may make objects of any kind.
func MakesOthers(r *document.Resource) bool {
	kind := kinds.Of(r)
	return kind == HelmRelease || !kinds.Builtin(kind) && !IsFlux(kind)
}

// inertGroups are the API groups whose objects only configure, so that nothing but [Made] comes of them.
var inertGroups = []string{gatewayAPI, certManager, externalSecrets, "bitnami.com", "route.openshift.io", "networking.istio.io", "security.istio.io", "traefik.io", "traefik.containo.us", "keda.sh", "autoscaling.k8s.io"}

// makesAnything is [MakesOthers] less the kinds that are known to make little or nothing.
func makesAnything(r *document.Resource) bool {
	kind := kinds.Of(r)
	isMonitor := strings.HasSuffix(kind.Kind, "Monitor") || kind.Kind == "PrometheusRule"
	return MakesOthers(r) && !r.IsKustomization() && !IsConfigConnector(kind) && !isMonitor && !slices.Contains(inertGroups, kind.Group)
}

// IsFlux reports whether a kind is one of Flux's own.
func IsFlux(kind kinds.GroupKind) bool { return strings.HasSuffix(kind.Group, ".toolkit.fluxcd.io") }

// blank matches a variable, and an action in the templates of a ResourceSet or a Kyverno policy.
var blank = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]*\}|<<.*?>>|\{\{.*?\}\}`) })

// Pattern returns the identity with * for each placeholder.
func (id ID) Pattern() ID {
	for _, text := range [...]*string{&id.Kind, &id.Namespace, &id.Name} {
		if kinds.Placeholder(*text) {
			*text = blank().ReplaceAllString(*text, "*")
		}
	}
	return id
}

// Made returns the objects that controllers are known to make of r, which is applied to a
// namespace, or that a kustomization generates. * stands for any text in a field.
func Made(r *document.Resource, namespace string) []ID {
	m := maker{Resource: r, spec: document.Get(r.Root, "spec"), namespace: namespace}
	switch kind := kinds.Of(r); {
	case r.IsKustomization():
		m.generated(kustomization.ConfigMapGenerator, ConfigMap)
		m.generated(kustomization.SecretGenerator, Secret)
	case kinds.Builtin(kind), kind == Gateway:
		m.byBuiltin(kind)
	case IsFlux(kind), strings.HasSuffix(kind.Group, "fluxcd.io"), kind.Group == "fluxcd.controlplane.io":
		m.byFlux(kind.Kind)
	case !IsConfigConnector(kind):
		m.byOperator(kind)
	case kind.Kind == "IAMServiceAccountKey":
		m.add(Secret, r.Name())
	}
	return m.made
}

type maker struct {
	*document.Resource
	spec      *document.Node
	namespace string
	made      []ID
}

func (m *maker) add(kind kinds.GroupKind, names ...string) { m.addIn(m.namespace, kind, names...) }

func (m *maker) addIn(namespace string, kind kinds.GroupKind, names ...string) {
	for _, name := range names {
		if id := (ID{kind, namespace, name}).Pattern(); name != "" && !slices.Contains(m.made[max(len(m.made)-8, 0):], id) {
			m.made = append(m.made, id)
		}
	}
}

// texts returns the strings at each of the paths below n.
func texts(n *document.Node, paths ...string) []string {
	var all []string
	for _, path := range paths {
		for found := range parsePath(path).Follow(n) {
			all = append(all, document.Text(found))
		}
	}
	return all
}

func ofAnyGroup(kind string) kinds.GroupKind { return kinds.GroupKind{Group: "*", Kind: kind} }

func (m *maker) generated(field kustomization.Field, kind kinds.GroupKind) {
	for _, generator := range (kustomization.View{Root: m.Root}).Items(field) {
		m.addIn("*", kind, document.Text(generator, "name"))
	}
}

func (m *maker) byBuiltin(kind kinds.GroupKind) {
	annotations := document.Get(m.Root, "metadata", "annotations")
	switch {
	case kind.Kind == "StatefulSet":
		for _, template := range texts(m.spec, "volumeClaimTemplates.metadata.name") {
			m.add(Claim, template+"-"+m.Name()+"-*")
		}
	case asksForCertificates(kind) && hasKey(annotations, certManager+"/", "kubernetes.io/tls-acme"):
		m.add(Secret, texts(m.spec, "tls.secretName", "listeners.tls.certificateRefs.name")...)
	case kind == Service:
		for _, stage := range [...]string{"alpha", "beta"} {
			m.add(Secret, document.Text(annotations, "service."+stage+".openshift.io/serving-cert-secret-name"))
		}
	case kind.Group == "" && isCopied(annotations):
		m.addIn("*", kind, m.Name())
	}
}

var templatedKind = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*kind: *(\w+)\s*\n\s*metadata:`) })

func (m *maker) byFlux(kind string) {
	switch kind {
	case "ArtifactGenerator":
		m.add(ofAnyGroup("ExternalArtifact"), texts(m.spec, "artifacts.name")...)
	case "ResourceSet":
		for _, template := range document.Items(m.spec, "resources") {
			m.addIn(cmp.Or(document.Text(template, "metadata", "namespace"), "*"), ofAnyGroup(document.Text(template, "kind")), document.Text(template, "metadata", "name"))
		}
		for _, match := range templatedKind().FindAllStringSubmatch(document.Text(m.spec, "resourcesTemplate"), -1) {
			m.addIn("*", ofAnyGroup(match[1]), "*")
		}
	case HelmRelease.Kind:
		if source := document.Get(m.spec, "chart", "spec", "sourceRef"); source != nil {
			m.addIn(cmp.Or(document.Text(source, "namespace"), m.namespace), ofAnyGroup("HelmChart"), m.namespace+"-"+m.Name())
		}
	default:
		m.add(Secret, document.Text(m.spec, "writeOutputsToSecret", "name"))
	}
}

// byOperator knows some operators, and the usual ways in which any other names the Secret that it makes.
func (m *maker) byOperator(kind kinds.GroupKind) {
	name, body := m.Name(), cmp.Or(document.Get(m.spec, "externalSecretSpec"), m.spec)
	template := cmp.Or(document.Get(body, "secretTemplate"), document.Get(body, "target", "template", "metadata"), document.Get(body, "template", "metadata"))
	if isClusterVariant(kind.Kind) || kind.Kind == "Bundle" || isCopied(document.Get(template, "annotations")) {
		m.namespace = "*"
	}
	switch {
	case kind == externalSecret:
		m.add(Secret, cmp.Or(document.Text(body, "target", "name"), name))
		return
	case kind.Kind == "Bundle", kind.Kind == "ObjectBucketClaim":
		m.add(Secret, name)
		m.add(ConfigMap, name)
	case kind.Kind == "OnePasswordItem", strings.Contains(kind.Kind, "Secret") && !strings.HasSuffix(kind.Kind, "Store"):
		m.add(Secret, name, document.Text(template, "name"))
	case kind == kinds.GroupKind{Group: "postgresql.cnpg.io", Kind: "Cluster"}:
		m.add(Secret, name+"-app", name+"-superuser", name+"-ca", name+"-server", name+"-replication")
		m.add(Service, name+"-rw", name+"-ro", name+"-r")
	case kind == kinds.GroupKind{Group: "flagger.app", Kind: "Canary"}:
		name = cmp.Or(document.Text(body, "service", "name"), document.Text(body, "targetRef", "name"))
		m.add(Service, name, name+"-primary", name+"-canary")
	}
	m.add(Secret, texts(body, "target.name", "secretName", "destination.name", "writeConnectionSecretToRef.name", "writeOutputsToSecret.name",
		"managedSecret.name", "secretTemplates.name", "secretObjects.secretName", "acme.privateKeySecretRef.name")...)
	m.add(Secret, document.Text(m.spec, "externalSecretName"))
	// Kyverno's rules make objects in any namespace.
	for generate := range parsePath("rules.generate").Follow(body) {
		m.addIn("*", ofAnyGroup(cmp.Or(document.Text(generate, "kind"), "*")), cmp.Or(document.Text(generate, "name"), "*"))
	}
}

// isCopied reports the annotations by which reflector, replicator and their like copy an object to other namespaces.
func isCopied(annotations *document.Node) bool {
	return hasKey(annotations, "reflector.", "replicator.", "kubed.")
}

// hasKey reports whether a key of the map starts with one of the prefixes.
func hasKey(m *document.Node, prefixes ...string) bool {
	for key := range document.Fields(m) {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key.Value, prefix) }) {
			return true
		}
	}
	return false
}
