package kinds

// Conditions describes the status conditions of a built-in kind.
type Conditions struct {
	Types []string
	// Open is set if others than Kubernetes's own controllers add types.
	Open bool
	// Ready is the type that says the object is ready for use, if there is one.
	Ready string
}

// ConditionsOf returns the conditions that stock controllers write. It reports false for a
// kind that the table does not cover.
//
// The types are the ConditionType constants of k8s.io/api and its siblings, less those that
// no controller writes. To refresh them, search those modules for "ConditionType = ".
func ConditionsOf(gk GroupKind) (Conditions, bool) {
	switch gk {
	case GroupKind{"apps", "Deployment"}:
		return Conditions{Types: []string{"Available", "Progressing", "ReplicaFailure"}, Ready: "Available"}, true
	case GroupKind{"apps", "ReplicaSet"}, GroupKind{"", "ReplicationController"}:
		return Conditions{Types: []string{"ReplicaFailure"}}, true
	case GroupKind{"apps", "StatefulSet"}, GroupKind{"apps", "DaemonSet"}, GroupKind{"", "Service"}:
		return Conditions{}, true
	case GroupKind{"batch", "Job"}:
		return Conditions{Types: []string{"Complete", "Failed", "Suspended", "FailureTarget", "SuccessCriteriaMet"}, Ready: "Complete"}, true
	case GroupKind{"", "Pod"}:
		return Conditions{Open: true, Ready: "Ready", Types: []string{
			"PodScheduled", "PodReadyToStartContainers", "Initialized", "ContainersReady", "Ready",
			"DisruptionTarget", "PodResizePending", "PodResizeInProgress", "AllContainersRestarting",
		}}, true
	case GroupKind{"", "Node"}:
		return Conditions{Open: true, Ready: "Ready", Types: []string{"Ready", "MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"}}, true
	case GroupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}:
		return Conditions{Ready: "Established", Types: []string{
			"Established", "NamesAccepted", "NonStructuralSchema", "Terminating", "KubernetesAPIApprovalPolicyConformant", "StorageMigrating",
		}}, true
	case GroupKind{"apiregistration.k8s.io", "APIService"}:
		return Conditions{Types: []string{"Available"}, Ready: "Available"}, true
	case GroupKind{"networking.k8s.io", "ServiceCIDR"}:
		return Conditions{Types: []string{"Ready"}, Ready: "Ready"}, true
	case GroupKind{"flowcontrol.apiserver.k8s.io", "FlowSchema"}:
		return Conditions{Types: []string{"Dangling"}}, true
	case GroupKind{"", "PersistentVolumeClaim"}:
		return Conditions{Types: []string{
			"Resizing", "FileSystemResizePending", "ControllerResizeError", "NodeResizeError", "ModifyingVolume", "ModifyVolumeError", "Unused",
		}}, true
	case GroupKind{"autoscaling", "HorizontalPodAutoscaler"}:
		return Conditions{Types: []string{"AbleToScale", "ScalingActive", "ScalingLimited", "ScaledToZero"}, Ready: "ScalingActive"}, true
	case GroupKind{"policy", "PodDisruptionBudget"}:
		return Conditions{Types: []string{"DisruptionAllowed"}}, true
	case GroupKind{"certificates.k8s.io", "CertificateSigningRequest"}:
		return Conditions{Types: []string{"Approved", "Denied", "Failed"}, Ready: "Approved"}, true
	case GroupKind{"", "Namespace"}:
		return Conditions{Types: []string{
			"NamespaceDeletionDiscoveryFailure", "NamespaceDeletionContentFailure", "NamespaceDeletionGroupVersionParsingFailure",
			"NamespaceContentRemaining", "NamespaceFinalizersRemaining",
		}}, true
	}
	return Conditions{}, false
}
