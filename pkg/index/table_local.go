package index

import "github.com/krmpipe/krmpipe/pkg/kinds"

const (
	certManager     = "cert-manager.io"
	externalSecrets = "external-secrets.io"
	rbac            = "rbac.authorization.k8s.io"
)

var (
	deployment   = kinds.GroupKind{Kind: "Deployment"}
	storageClass = kinds.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	secretStore  = kinds.GroupKind{Group: externalSecrets, Kind: "SecretStore"}
)

// localTable goes on from [table] with the references that cannot name a namespace: their target
// is in that of the referring object, or in none. Its facts come from each project's API types.
var localTable = map[string][]row{
	"": {
		{"PersistentVolumeClaim", "spec", storageClass, needed(local("storageClassName"))},
		{"PersistentVolumeClaim", "spec", kinds.GroupKind{Kind: "PersistentVolume"}, needed(local("volumeName"))},
		{"ServiceAccount", "imagePullSecrets", Secret, wanted(local("name"))},
	},
	"apps":              {{"StatefulSet", "spec.volumeClaimTemplates.spec", storageClass, needed(local("storageClassName"))}},
	"networking.k8s.io": ingressTable,
	"extensions":        ingressTable,
	"route.openshift.io": {
		{"Route", "spec.to", Service, needed(local("name"))},
		{"Route", "spec.alternateBackends", Service, needed(local("name"))},
	},
	gatewayAPI:           {{"Gateway", "spec", kinds.GroupKind{Group: gatewayAPI, Kind: "GatewayClass"}, needed(local("gatewayClassName"))}},
	"autoscaling":        {{"HorizontalPodAutoscaler", "spec.scaleTargetRef", deployment, needed(typed)}},
	"autoscaling.k8s.io": {{"VerticalPodAutoscaler", "spec.targetRef", deployment, needed(typed)}},
	"keda.sh": {
		{"ScaledObject", "spec.scaleTargetRef", deployment, needed(typed)},
		{"", "spec.triggers.authenticationRef", kinds.GroupKind{Group: "keda.sh", Kind: "TriggerAuthentication"}, needed(typed)},
	},
	rbac:        {{"", "roleRef", kinds.GroupKind{Group: rbac, Kind: "Role"}, wanted(typed)}},
	certManager: {{"", "spec.issuerRef", kinds.GroupKind{Group: certManager, Kind: "Issuer"}, needed(typed)}},
	externalSecrets: {
		{"ExternalSecret", "spec.secretStoreRef", secretStore, needed(typed)},
		{"ExternalSecret", "spec.data.sourceRef.storeRef", secretStore, needed(typed)},
		{"PushSecret", "spec.secretStoreRefs", secretStore, needed(typed)},
	},
	"helm.toolkit.fluxcd.io": {{"HelmRelease", "spec.valuesFrom", ConfigMap, needed(typed, valuesKey)}},
}

var ingressTable = []row{
	{"Ingress", "spec.rules.http.paths.backend.service", Service, needed(backend("name"), port)},
	{"Ingress", "spec.defaultBackend.service", Service, needed(backend("name"), port)},
	{"Ingress", "spec.rules.http.paths.backend", Service, needed(backend("serviceName"), port)},
	{"Ingress", "spec.backend", Service, needed(backend("serviceName"), port)},
	{"Ingress", "spec.tls", Secret, wanted(local("secretName"))},
	{"Ingress", "spec", kinds.GroupKind{Group: "networking.k8s.io", Kind: "IngressClass"}, wanted(local("ingressClassName"))},
}

// podTable holds the references in a pod's spec.
var podTable = []row{
	{"", "", ServiceAccount, needed(account)},
	{"", "", kinds.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}, needed(local("priorityClassName"))},
	{"", "", kinds.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}, needed(local("runtimeClassName"))},
	{"", "imagePullSecrets", Secret, wanted(local("name"))},
	{"", "initContainers", anyKind, container},
	{"", "containers", anyKind, container},
	{"", "volumes.secret", Secret, needed(local("secretName"), keys)},
	{"", "volumes.persistentVolumeClaim", Claim, needed(local("claimName"))},
	{"", "volumes.configMap", ConfigMap, needed(local("name"), keys)},
	{"", "volumes.projected.sources.configMap", ConfigMap, needed(local("name"), keys)},
	{"", "volumes.projected.sources.secret", Secret, needed(local("name"), keys)},
	{"", "volumes.csi.nodePublishSecretRef", Secret, needed(local("name"))},
}

var containerTable = []row{
	{"", "env.valueFrom.configMapKeyRef", ConfigMap, needed(local("name"), keys)},
	{"", "env.valueFrom.secretKeyRef", Secret, needed(local("name"), keys)},
	{"", "envFrom.configMapRef", ConfigMap, needed(local("name"))},
	{"", "envFrom.secretRef", Secret, needed(local("name"))},
}
