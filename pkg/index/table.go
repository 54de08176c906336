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
// A test does that for the built-in kinds.
var table = map[string][]row{
	"": {
		{"Binding", "target", anyKind, object},
		{"Endpoints", "subsets.addresses.targetRef", anyKind, object},
		{"Endpoints", "subsets.notReadyAddresses.targetRef", anyKind, object},
		{"Event", "involvedObject", anyKind, object},
		{"Event", "related", anyKind, object},
		{"Node", "spec.configSource.configMap", configMap, object},
		{"PersistentVolume", "metadata.annotations", secret, parameters},
		{"PersistentVolume", "spec", secret, volume},
		{"ServiceAccount", "secrets", secret, qualified},
	},
	"discovery.k8s.io": {{"EndpointSlice", "endpoints.targetRef", anyKind, object}},
	"events.k8s.io":    {{"Event", "regarding", anyKind, object}, {"Event", "related", anyKind, object}},
	"storage.k8s.io": {
		{"", "parameters", secret, parameters},
		{"VolumeAttachment", "spec.source.inlineVolumeSpec", secret, volume},
	},
	"snapshot.storage.k8s.io": {
		{"", "parameters", secret, parameters},
		{"VolumeSnapshotContent", "metadata.annotations", secret, parameters},
		{"VolumeSnapshotContent", "spec.volumeSnapshotRef", anyKind, object},
	},
	"groupsnapshot.storage.k8s.io": {
		{"", "parameters", secret, parameters},
		{"VolumeGroupSnapshotContent", "metadata.annotations", secret, parameters},
		{"VolumeGroupSnapshotContent", "spec.volumeGroupSnapshotRef", anyKind, object},
	},
	"rbac.authorization.k8s.io": {
		{"", "subjects", ServiceAccount, subject},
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
		{"", "webhooks.clientConfig.service", service, object},
		{"", "spec.paramRef", anyKind, object},
		{"", "spec.matchConstraints.resourceRules", Namespace, resourceNames},
		{"", "spec.matchConstraints.excludeResourceRules", Namespace, resourceNames},
		{"", "spec.matchResources.resourceRules", Namespace, resourceNames},
		{"", "spec.matchResources.excludeResourceRules", Namespace, resourceNames},
	},
	"apiextensions.k8s.io": {
		{"", "spec.conversion.webhook.clientConfig.service", service, object},
		{"", "spec.conversion.webhookClientConfig.service", service, object},
	},
	"apiregistration.k8s.io": {{"", "spec.service", service, object}},
	"networking.k8s.io": {
		{"IngressClass", "spec.parameters", anyKind, object},
		{"IPAddress", "spec.parentRef", anyKind, object},
	},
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

// volumeTable holds the references in the spec of a PersistentVolume.
var volumeTable = []row{
	{"", "claimRef", Claim, object},
	{"", "azureFile", secret, under("secretName", "secretNamespace")},
	{"", "cephfs.secretRef", secret, object},
	{"", "cinder.secretRef", secret, object},
	{"", "csi.controllerExpandSecretRef", secret, object},
	{"", "csi.controllerPublishSecretRef", secret, object},
	{"", "csi.nodeExpandSecretRef", secret, object},
	{"", "csi.nodePublishSecretRef", secret, object},
	{"", "csi.nodeStageSecretRef", secret, object},
	{"", "csi.volumeAttributes", secret, parameters},
	{"", "flexVolume.secretRef", secret, object},
	{"", "glusterfs", kinds.GroupKind{Kind: "Endpoints"}, under("endpoints", "endpointsNamespace")},
	{"", "iscsi.secretRef", secret, object},
	{"", "rbd.secretRef", secret, object},
	{"", "scaleIO.secretRef", secret, object},
	{"", "storageos.secretRef", secret, object},
}

// podTable holds the references in a pod's spec. None can leave the pod's namespace.
var podTable = []row{
	{"", "", ServiceAccount, account},
	{"", "initContainers", anyKind, container},
	{"", "containers", anyKind, container},
	{"", "volumes.secret", secret, local("secretName")},
	{"", "volumes.persistentVolumeClaim", Claim, local("claimName")},
	{"", "volumes.configMap", configMap, local("name")},
	{"", "volumes.projected.sources.configMap", configMap, local("name")},
	{"", "volumes.projected.sources.secret", secret, local("name")},
}

var containerTable = []row{
	{"", "env.valueFrom.configMapKeyRef", configMap, local("name")},
	{"", "env.valueFrom.secretKeyRef", secret, local("name")},
	{"", "envFrom.configMapRef", configMap, local("name")},
	{"", "envFrom.secretRef", secret, local("name")},
}

const kustomize = "kustomize.config.k8s.io"
