package builtin

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

func containerChecks() table {
	keySelector := []check{required("name", "key"), at("name", subdomain), at("key", dataKey)}
	// The server takes the name of a whole source for a prefix, which may end in a hyphen.
	wholeSource := []check{required("name"), at("name", subdomainPrefix)}
	return table{
		"v1.Container": {
			required("name", "image"),
			at("name", label),
			at("ports volumeDevices", unique("name")),
			at("volumeMounts", unique("mountPath")),
			at("volumeDevices", unique("devicePath")),
			at("resizePolicy", unique("resourceName")),
			at("livenessProbe.successThreshold startupProbe.successThreshold", between(1, 1)),
			at("readinessProbe.terminationGracePeriodSeconds", func(v value) { v.conflict("which only a liveness or startup probe may have") }),
			at("restartPolicy", among("Always", "Never", "OnFailure")),
			at("restartPolicyRules", maxEntries(20)),
			forbidden(lacks("restartPolicy"), "restartPolicyRules"),
			bidirectionalNeedsPrivilege,
		},
		"v1.ContainerPort": {required("containerPort"), at("containerPort hostPort", portNumber), at("name", portName)},
		"v1.ContainerResizePolicy": {
			required("resourceName", "restartPolicy"),
			at("resourceName", among("cpu", "memory")), at("restartPolicy", among("NotRequired", "RestartContainer")),
		},
		"v1.ContainerRestartRule":            {required("action", "exitCodes"), at("action", among("Restart", "RestartAllContainers"))},
		"v1.ContainerRestartRuleOnExitCodes": {required("operator"), at("operator", among("In", "NotIn")), at("values", maxEntries(255))},

		"v1.EnvVar":               {required("name"), at("name", variableName), exclusive("value", "valueFrom"), at("valueFrom.fieldRef.fieldPath", podField(envFields))},
		"v1.EnvVarSource":         {oneOf(fieldsOf("Pod", "spec.containers.env.valueFrom")...)},
		"v1.EnvFromSource":        {oneOf("configMapRef", "secretRef"), at("prefix", variableName)},
		"v1.ConfigMapKeySelector": keySelector,
		"v1.SecretKeySelector":    keySelector,
		"v1.ConfigMapEnvSource":   wholeSource,
		"v1.SecretEnvSource":      wholeSource,
		"v1.FileKeySelector":      {required("volumeName", "path", "key"), at("path", noBacksteps)},
		"v1.ObjectFieldSelector":  {required("fieldPath"), at("apiVersion", among("v1"))},
		"v1.ResourceFieldSelector": {
			required("resource"), at("resource", resourceField), divisorFitsResource,
		},

		"v1.VolumeMount": {
			required("name", "mountPath"),
			at("subPath subPathExpr", relativePath), exclusive("subPath", "subPathExpr"),
			at("recursiveReadOnly", among("Disabled", "IfPossible", "Enabled")),
			when(is("recursiveReadOnly", "IfPossible", "Enabled"),
				forbidden(isNotTrue("readOnly"), "recursiveReadOnly"), forbidden(isNot("mountPropagation", "None", ""), "recursiveReadOnly")),
		},
		"v1.VolumeDevice": {required("name", "devicePath"), at("devicePath", noBacksteps)},

		"v1.Probe": {
			oneOf("exec", "httpGet", "tcpSocket", "grpc"),
			at("initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold", natural),
			at("terminationGracePeriodSeconds", positive),
		},
		"v1.LifecycleHandler": {oneOf("exec", "httpGet", "tcpSocket", "sleep")},
		"v1.ExecAction":       {required("command")},
		"v1.HTTPGetAction":    {required("port"), at("port", port)},
		"v1.TCPSocketAction":  {required("port"), at("port", port)},
		"v1.GRPCAction":       {required("port"), at("port", portNumber)},
		"v1.SleepAction":      {at("seconds", natural)},
		"v1.HTTPHeader":       {required("name"), at("name", form(unlimited, "consist of letters, digits and hyphens", passes(validation.IsHTTPHeaderName)))},
	}
}

var (
	variableName = all(
		before(32, form(unlimited, `consist of letters, digits, "_", "-" or ".", and not start with a digit`, passes(validation.IsEnvVarName))),
		form(unlimited, `consist of printable ASCII characters other than "="`, passes(validation.IsRelaxedEnvVarName)),
	)

	// envFields and fileFields are what the downward API gives to a variable and to a file.
	envFields = strings.Fields(`metadata.name metadata.namespace metadata.uid spec.nodeName spec.serviceAccountName
		status.hostIP status.hostIPs status.podIP status.podIPs`)
	fileFields = strings.Fields(`metadata.name metadata.namespace metadata.uid metadata.labels metadata.annotations`)
)

func podField(fields []string) check {
	listed := among(fields...)
	return func(v value) {
		entry, closed := strings.CutSuffix(v.text(), "']")
		switch holder, key, _ := strings.Cut(entry, "['"); {
		case closed && holder == "metadata.labels" && isQualified(key):
		case closed && holder == "metadata.annotations" && isQualified(strings.ToLower(key)):
		case v.text() == "spec.host" && slices.Contains(fields, "spec.nodeName"): // its former name
		default:
			listed(v)
		}
	}
}

func resourceField(v value) {
	if !strings.HasPrefix(v.text(), "limits.hugepages-") && !strings.HasPrefix(v.text(), "requests.hugepages-") {
		among("limits.cpu", "limits.memory", "limits.ephemeral-storage", "requests.cpu", "requests.memory", "requests.ephemeral-storage")(v)
	}
}

func divisorFitsResource(selector value) {
	divisor, ok := selector.key("divisor").quantity()
	if !ok || divisor.IsZero() || selector.key("resource").blank() {
		return
	}
	allowed := strings.Fields("1 1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei")
	if strings.HasSuffix(selector.key("resource").text(), ".cpu") {
		allowed = []string{"1", "1m"}
	}
	if !slices.Contains(allowed, divisor.String()) && selector.settled("resource") {
		selector.key("divisor").invalid("be one of %s", strings.Join(allowed, ", "))
	}
}

func bidirectionalNeedsPrivilege(container value) {
	const privileged = "securityContext.privileged"
	for mode := range container.each("volumeMounts[].mountPropagation") {
		if mode.text() == "Bidirectional" && !container.get(privileged).isTrue() && container.settled(privileged) {
			mode.invalid("not be Bidirectional unless %s is true", privileged)
		}
	}
}
