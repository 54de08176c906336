package index

import (
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A row says that the maps at a path refer to objects of a kind, unless they name another.
type row struct {
	// kind is the referring kind, or "" for all of the group. In path, a list stands for each of its entries.
	kind, path string
	target     kinds.GroupKind
	read       func(*finder, *document.Node, kinds.GroupKind)
}

const (
	gatewayAPI = "gateway.networking.k8s.io"
	fluxSource = "source.toolkit.fluxcd.io"
)

var (
	anyKind = kinds.GroupKind{Group: "*", Kind: "*"}
	// ownKind stands for the kind of the referring object.
	ownKind = kinds.GroupKind{Kind: "."}
)

// table holds the references of each API group. Its facts are the object reference fields
// of each project's API types; to refresh a group, look through those for fields named namespace.
var table = map[string][]row{
	"": {
		{"PersistentVolume", "spec.claimRef", kinds.GroupKind{Kind: "PersistentVolumeClaim"}, object},
		{"PersistentVolume", "spec.csi.controllerExpandSecretRef", secret, object},
		{"PersistentVolume", "spec.csi.controllerPublishSecretRef", secret, object},
		{"PersistentVolume", "spec.csi.nodeExpandSecretRef", secret, object},
		{"PersistentVolume", "spec.csi.nodePublishSecretRef", secret, object},
		{"PersistentVolume", "spec.csi.nodeStageSecretRef", secret, object},
		{"PersistentVolumeClaim", "spec.dataSourceRef", anyKind, object},
	},
	"rbac.authorization.k8s.io":    {{"", "subjects", ServiceAccount, subject}},
	"flowcontrol.apiserver.k8s.io": {{"FlowSchema", "spec.rules.subjects.serviceAccount", ServiceAccount, object}},
	"admissionregistration.k8s.io": {
		{"", "webhooks.clientConfig.service", service, object},
		{"", "spec.paramRef", anyKind, object},
	},
	"apiextensions.k8s.io": {
		{"", "spec.conversion.webhook.clientConfig.service", service, object},
		{"", "spec.conversion.webhookClientConfig.service", service, object},
	},
	"apiregistration.k8s.io": {{"", "spec.service", service, object}},
	"networking.k8s.io":      {{"IngressClass", "spec.parameters", anyKind, object}},
	gatewayAPI: {
		{"", "spec.parentRefs", kinds.GroupKind{Group: gatewayAPI, Kind: "Gateway"}, object},
		{"", "spec.parentRef", kinds.GroupKind{Group: gatewayAPI, Kind: "Gateway"}, object},
		{"", "spec.rules.backendRefs", service, object},
		{"", "spec.rules.filters.requestMirror.backendRef", service, object},
		{"", "spec.rules.backendRefs.filters.requestMirror.backendRef", service, object},
		{"", "spec.listeners.tls.certificateRefs", secret, object},
		{"", "spec.listeners.allowedRoutes.namespaces.selector", anyKind, selector},
		{"", "spec.listeners.tls.frontendValidation.caCertificateRefs", configMap, object},
		{"", "spec.tls.frontend.default.validation.caCertificateRefs", configMap, object},
		{"", "spec.tls.frontend.perPort.tls.validation.caCertificateRefs", configMap, object},
		{"", "spec.tls.backend.clientCertificateRef", secret, object},
		{"", "spec.backendTLS.clientCertificateRef", secret, object},
		{"", "spec.allowedListeners.namespaces.selector", anyKind, selector},
		{"", "spec.targetRef", anyKind, object},
		{"", "spec.targetRefs", anyKind, object},
		{"GatewayClass", "spec.parametersRef", anyKind, object},
		{"ReferenceGrant", "spec.from", anyKind, object},
	},
	fluxSource: {{"", "spec.accessFrom.namespaceSelectors", anyKind, selector}},
	"kustomize.toolkit.fluxcd.io": {
		{"", "spec.sourceRef", kinds.GroupKind{Group: fluxSource, Kind: "*"}, object},
		{"", "spec.dependsOn", ownKind, object},
		{"", "spec.healthChecks", anyKind, object},
		{"", "spec.targetNamespace", Namespace, namespace},
	},
	"helm.toolkit.fluxcd.io": {
		{"", "spec.chart.spec.sourceRef", kinds.GroupKind{Group: fluxSource, Kind: "*"}, object},
		{"", "spec.chartRef", kinds.GroupKind{Group: fluxSource, Kind: "*"}, object},
		{"", "spec.dependsOn", ownKind, object},
		{"", "spec.targetNamespace", Namespace, namespace},
		{"", "spec.storageNamespace", Namespace, namespace},
	},
	"image.toolkit.fluxcd.io": {
		{"", "spec.accessFrom.namespaceSelectors", anyKind, selector},
		{"", "spec.imageRepositoryRef", kinds.GroupKind{Group: "image.toolkit.fluxcd.io", Kind: "ImageRepository"}, object},
		{"", "spec.sourceRef", kinds.GroupKind{Group: fluxSource, Kind: "*"}, object},
	},
	"notification.toolkit.fluxcd.io": {
		{"", "spec.eventSources", anyKind, object},
		{"", "spec.resources", anyKind, object},
	},
	"argoproj.io": {{"Application", "spec.destination.namespace", Namespace, namespace}},
	kustomize: {
		{"", "patches.target", anyKind, object},
		{"", "patchesJson6902.target", anyKind, object},
		{"", "namespace", anyKind, namespace},
	},
}

const kustomize = "kustomize.config.k8s.io"

func object(f *finder, m *document.Node, kind kinds.GroupKind) {
	if kind == ownKind {
		kind = f.kind
	}
	f.inMap(m, kind)
}

// subject passes over users and groups, whose names are searched as text.
func subject(f *finder, m *document.Node, kind kinds.GroupKind) {
	if document.Text(m, "kind") == kind.Kind {
		f.inMap(m, kind)
	}
}

func selector(f *finder, m *document.Node, _ kinds.GroupKind) { f.fromSelector(m) }

func namespace(f *finder, n *document.Node, kind kinds.GroupKind) { f.toNamespace(n, kind) }

func (f *finder) fromTable() {
	group := f.kind.Group
	if group == "" && f.IsKustomization() {
		group = kustomize
	}
	for _, row := range table[group] {
		if row.kind == "" || row.kind == f.kind.Kind {
			f.follow(f.Root, row.path, row)
		}
	}
}

func (f *finder) follow(n *document.Node, path string, row row) {
	switch {
	case n == nil:
	case document.TypeOf(n) == document.List:
		for _, item := range document.Items(n) {
			f.follow(item, path, row)
		}
	case path == "":
		row.read(f, n, row.target)
	default:
		key, rest, _ := strings.Cut(path, ".")
		_, value := document.Entry(n, key)
		f.follow(value, rest, row)
	}
}
