package index

import (
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A row says that the maps at a path refer to objects of a kind, unless they name another.
type row struct {
	// kind is the referring kind, or "" for all of the group. In path, a list stands for each of its entries.
	kind, path string
	target     kinds.GroupKind
	read       reader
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
// A test does that for the built-in kinds. Those that cannot name a namespace are in [localTable].
var table = map[string][]row{
	"": {
		{"Binding", "target", anyKind, object},
		{"Endpoints", "subsets.addresses.targetRef", anyKind, object},
		{"Endpoints", "subsets.notReadyAddresses.targetRef", anyKind, object},
		{"Event", "involvedObject", anyKind, object},
		{"Event", "related", anyKind, object},
		{"Node", "spec.configSource.configMap", ConfigMap, object},
		{"PersistentVolume", "metadata.annotations", Secret, parameters},
		{"PersistentVolume", "spec", Secret, volume},
		{"ServiceAccount", "secrets", Secret, qualified},
	},
	"discovery.k8s.io": {{"EndpointSlice", "endpoints.targetRef", anyKind, object}},
	"events.k8s.io":    {{"Event", "regarding", anyKind, object}, {"Event", "related", anyKind, object}},
	"storage.k8s.io": {
		{"", "parameters", Secret, parameters},
		{"VolumeAttachment", "spec.source.inlineVolumeSpec", Secret, volume},
	},
	"snapshot.storage.k8s.io": {
		{"", "parameters", Secret, parameters},
		{"VolumeSnapshotContent", "metadata.annotations", Secret, parameters},
		{"VolumeSnapshotContent", "spec.volumeSnapshotRef", anyKind, object},
	},
	"groupsnapshot.storage.k8s.io": {
		{"", "parameters", Secret, parameters},
		{"VolumeGroupSnapshotContent", "metadata.annotations", Secret, parameters},
		{"VolumeGroupSnapshotContent", "spec.volumeGroupSnapshotRef", anyKind, object},
	},
	"rbac.authorization.k8s.io": {
		{"", "subjects", ServiceAccount, wanted(subject)},
		{"", "rules", Namespace, resourceNames},
	},
	"authorization.k8s.io": {
		{"", "spec.namespace", anyKind, namespace},
		{"", "spec.resourceAttributes.namespace", anyKind, namespace},
	},
	"imagepolicy.k8s.io": {{"", "spec.namespace", anyKind, namespace}},
	"flowcontrol.apiserver.k8s.io": {
		{"FlowSchema", "spec.rules.subjects.serviceAccount", ServiceAccount, object},
		{"FlowSchema", "spec.rules.resourceRules.namespaces", anyKind, namespace},
	},
	"admissionregistration.k8s.io": {
		{"", "webhooks.clientConfig.service", Service, needed(object, securePort)},
		{"", "spec.paramRef", anyKind, object},
		{"", "spec.matchConstraints.resourceRules", Namespace, resourceNames},
		{"", "spec.matchConstraints.excludeResourceRules", Namespace, resourceNames},
		{"", "spec.matchResources.resourceRules", Namespace, resourceNames},
		{"", "spec.matchResources.excludeResourceRules", Namespace, resourceNames},
	},
	"apiextensions.k8s.io": {
		{"", "spec.conversion.webhook.clientConfig.service", Service, needed(object, securePort)},
		{"", "spec.conversion.webhookClientConfig.service", Service, needed(object, securePort)},
	},
	"apiregistration.k8s.io": {{"", "spec.service", Service, needed(object, securePort)}},
	"networking.k8s.io": {
		{"IngressClass", "spec.parameters", anyKind, object},
		{"IPAddress", "spec.parentRef", anyKind, object},
	},
	gatewayAPI: {
		{"", "spec.parentRefs", Gateway, needed(object, listener)},
		{"", "spec.parentRef", Gateway, needed(object, listener)},
		{"", "spec.rules.backendRefs", Service, needed(object, port)},
		{"", "spec.rules.filters.requestMirror.backendRef", Service, needed(object, port)},
		{"", "spec.rules.backendRefs.filters.requestMirror.backendRef", Service, needed(object, port)},
		{"", "spec.listeners.tls.certificateRefs", Secret, needed(object)},
		{"", "spec.listeners.allowedRoutes.namespaces.selector", anyKind, selector},
		{"", "spec.listeners.tls.frontendValidation.caCertificateRefs", ConfigMap, needed(object)},
		{"", "spec.tls.frontend.default.validation.caCertificateRefs", ConfigMap, needed(object)},
		{"", "spec.tls.frontend.perPort.tls.validation.caCertificateRefs", ConfigMap, needed(object)},
		{"", "spec.tls.backend.clientCertificateRef", Secret, needed(object)},
		{"", "spec.backendTLS.clientCertificateRef", Secret, needed(object)},
		{"", "spec.allowedListeners.namespaces.selector", anyKind, selector},
		{"", "spec.targetRef", anyKind, object},
		{"", "spec.targetRefs", anyKind, object},
		{"GatewayClass", "spec.parametersRef", anyKind, object},
		{"ReferenceGrant", "spec.from", anyKind, object},
	},
	fluxSource: {{"", "spec.accessFrom.namespaceSelectors", anyKind, selector}},
	"kustomize.toolkit.fluxcd.io": {
		{"", "spec.sourceRef", kinds.GroupKind{Group: fluxSource, Kind: "*"}, needed(object)},
		{"", "spec.dependsOn", ownKind, needed(object)},
		{"", "spec.healthChecks", anyKind, object},
		{"", "spec.targetNamespace", Namespace, namespace},
	},
	"helm.toolkit.fluxcd.io": {
		{"", "spec.chart.spec.sourceRef", kinds.GroupKind{Group: fluxSource, Kind: "*"}, needed(object)},
		{"", "spec.chartRef", kinds.GroupKind{Group: fluxSource, Kind: "*"}, needed(object)},
		{"", "spec.dependsOn", ownKind, needed(object)},
		{"", "spec.targetNamespace", Namespace, namespace},
		{"", "spec.storageNamespace", Namespace, namespace},
	},
	"image.toolkit.fluxcd.io": {
		{"", "spec.accessFrom.namespaceSelectors", anyKind, selector},
		{"", "spec.imageRepositoryRef", kinds.GroupKind{Group: "image.toolkit.fluxcd.io", Kind: "ImageRepository"}, needed(object)},
		{"", "spec.sourceRef", kinds.GroupKind{Group: fluxSource, Kind: "*"}, needed(object)},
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

// volumeTable holds the references in the spec of a PersistentVolume.
var volumeTable = []row{
	{"", "claimRef", Claim, object},
	{"", "azureFile", Secret, under("secretName", "secretNamespace")},
	{"", "cephfs.secretRef", Secret, object},
	{"", "cinder.secretRef", Secret, object},
	{"", "csi.controllerExpandSecretRef", Secret, object},
	{"", "csi.controllerPublishSecretRef", Secret, object},
	{"", "csi.nodeExpandSecretRef", Secret, object},
	{"", "csi.nodePublishSecretRef", Secret, object},
	{"", "csi.nodeStageSecretRef", Secret, object},
	{"", "csi.volumeAttributes", Secret, parameters},
	{"", "flexVolume.secretRef", Secret, object},
	{"", "glusterfs", kinds.GroupKind{Kind: "Endpoints"}, under("endpoints", "endpointsNamespace")},
	{"", "iscsi.secretRef", Secret, object},
	{"", "rbd.secretRef", Secret, object},
	{"", "scaleIO.secretRef", Secret, object},
	{"", "storageos.secretRef", Secret, object},
}

const kustomize = "kustomize.config.k8s.io"
