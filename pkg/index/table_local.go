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

// localTable goes on from [table] with the references that are only needs. But for some guessed ones they
// cannot name a namespace: their target is in that of the referring object, or in none. Its facts come from each project's API types.
var localTable = map[string][]row{
	"": {
		{"PersistentVolumeClaim", "spec", storageClass, needed(local("storageClassName"))},
		{"PersistentVolumeClaim", "spec", kinds.GroupKind{Kind: "PersistentVolume"}, needed(local("volumeName"))},
		{"ServiceAccount", "imagePullSecrets", Secret, wanted(local("name"))},
	},
	"apps": {
		{"StatefulSet", "spec", Service, guessed(local("serviceName"))},
		{"StatefulSet", "spec.volumeClaimTemplates.spec", storageClass, needed(local("storageClassName"))},
	},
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
	"helm.toolkit.fluxcd.io":         {{"HelmRelease", "spec.valuesFrom", ConfigMap, needed(typed, valuesKey)}},
	"notification.toolkit.fluxcd.io": {{"Alert", "spec.providerRef", kinds.GroupKind{Group: "notification.toolkit.fluxcd.io", Kind: "Provider"}, needed(local("name"))}},
	"argoproj.io": {
		{"Application", "spec", kinds.GroupKind{Group: "argoproj.io", Kind: "AppProject"}, guessed(local("project"))},
		{"Rollout", "spec.strategy.blueGreen", Service, needed(local("activeService"))},
		{"Rollout", "spec.strategy.blueGreen", Service, needed(local("previewService"))},
		{"Rollout", "spec.strategy.canary", Service, needed(local("stableService"))},
		{"Rollout", "spec.strategy.canary", Service, needed(local("canaryService"))},
	},
	"networking.istio.io": {
		{"VirtualService", "spec.http.route.destination", Service, guessed(local("host"), port)},
		{"VirtualService", "spec.tcp.route.destination", Service, guessed(local("host"), port)},
		{"VirtualService", "spec.tls.route.destination", Service, guessed(local("host"), port)},
		{"DestinationRule", "spec", Service, guessed(local("host"))},
	},
	"traefik.io":          traefikTable,
	"traefik.containo.us": traefikTable,
}

var traefikTable = []row{
	{"", "spec.routes.services", Service, guessed(object, port)},
	{"IngressRoute", "spec.routes.middlewares", ofAnyGroup("Middleware"), guessed(object)},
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
