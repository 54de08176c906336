package builtin

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

func podChecks() table {
	return table{
		"v1.Pod": {
			required("spec"), podAnnotations, mountsHaveVolumes("spec"),
			at("spec.containers[].image spec.initContainers[].image", trimmed),
			at("spec.volumes[].image", required("reference")),
			forbidden(has("spec.schedulingGates"), "spec.nodeName"),
		},
		"v1.PodTemplate":     {required("template"), mountsHaveVolumes("template.spec")},
		"v1.PodTemplateSpec": {required("spec"), at("metadata.labels", labels), at("metadata.annotations", annotations), podAnnotations},
		"v1.PodSpec": {
			required("containers"),
			at("volumes resourceClaims schedulingGates", unique("name")),
			at("nodeSelector", labels),
			at("serviceAccountName nodeName priorityClassName runtimeClassName", subdomain),
			when(lacks("serviceAccountName"), at("serviceAccount", subdomain)),
			at("hostname subdomain", label),
			at("hostnameOverride", maxLength(64), subdomain),
			at("activeDeadlineSeconds", between(1, math.MaxInt32)),
			at("overhead", resourceList(containerResource)),
			at("topologySpreadConstraints", unique("topologyKey", "whenUnsatisfiable")),
			at("ephemeralContainers", func(v value) { v.conflict("which only kubectl debug may add to a running pod") }),
			at("initContainers[]", forbidden(isNot("restartPolicy", "Always"), "lifecycle", "livenessProbe", "readinessProbe", "startupProbe")),
			at("containers[].resources initContainers[].resources", at("limits requests", resourceList(containerResource))),
			at("resources.limits resources.requests", resourceList(podResource)),
			before(35,
				at("containers[].restartPolicy", func(v value) { v.conflict("which only an init container may have before Kubernetes 1.35") }),
				at("initContainers[].restartPolicy", among("Always"))),
			when(is("dnsPolicy", "None"), required("dnsConfig.nameservers")),
			when(isTrue("hostNetwork"), at("containers[].ports[]", hostPortIsContainerPort)),
			forbidden(isTrue("hostNetwork"), "hostnameOverride"),
			when(isTrue("shareProcessNamespace"), forbidden(isTrue("hostPID"), "shareProcessNamespace")),
			forbidden(isFalse("hostUsers"), "hostNetwork", "hostPID", "hostIPC", "containers[].volumeDevices"),
			fitsOperatingSystem(), hostSysctls, containersDiffer, sleepsEndInTime, claimsAreDeclared, devicesAreClaims, podHoldsContainers,
		},
		"v1.PodOS":              {required("name"), at("name", among("linux", "windows"))},
		"v1.PodReadinessGate":   {required("conditionType"), at("conditionType", qualified)},
		"v1.PodSchedulingGate":  {required("name"), at("name", qualified)},
		"v1.PodDNSConfigOption": {required("name")},
		"v1.HostAlias":          {required("ip"), at("ip", ipAddress), at("hostnames[]", subdomain)},
		"v1.PodDNSConfig": {
			at("nameservers", maxEntries(3)), at("nameservers[]", ipAddress),
			at("searches", maxEntries(32)), at("searches[]", searchDomain),
		},
		"v1.PodResourceClaim": {
			required("name"), at("name", label), at("resourceClaimName resourceClaimTemplateName", subdomain),
			since(31, oneOf("resourceClaimName", "resourceClaimTemplateName")),
		},
	}
}

var (
	trimmed      = form(unlimited, "have no space at either end", func(text string) bool { return text == strings.TrimSpace(text) })
	searchDomain = form(254, "be a domain name in lower case", func(text string) bool {
		return text == "." || len(validation.IsDNS1123SubdomainWithUnderscore(strings.TrimSuffix(text, "."))) == 0
	})
	seccompAnnotation = form(unlimited, `be "runtime/default", "unconfined" or "localhost/PATH"`,
		matches(`^(runtime/default|docker/default|unconfined|localhost/.*)$`))
	appArmorAnnotation = form(unlimited, `be "runtime/default", "unconfined" or "localhost/NAME"`,
		matches(`^(|runtime/default|unconfined|localhost/.*)$`))
)

// containersOf returns the containers of a pod's spec, and then its init containers.
func containersOf(spec value) []value {
	return slices.AppendSeq(slices.Collect(spec.key("containers").items()), spec.key("initContainers").items())
}

func containerNames(spec value) []string {
	return spec.textsAt("containers[].name", "initContainers[].name")
}

// podAnnotations checks the annotations that the server reads, in a pod or a template.
func podAnnotations(pod value) {
	for key, annotation := range pod.get("metadata.annotations").fields() {
		prefix, container, _ := strings.Cut(key.text(), "/")
		switch {
		case key.text() == "seccomp.security.alpha.kubernetes.io/pod", prefix == "container.seccomp.security.alpha.kubernetes.io":
			seccompAnnotation(annotation)
		case prefix == "container.apparmor.security.beta.kubernetes.io":
			appArmorAnnotation(annotation)
			if spec := pod.key("spec"); !slices.Contains(containerNames(spec), container) && spec.declares([]string{"containers", "initContainers"}) {
				key.invalid("end in the name of one of the pod's containers")
			}
		case key.text() == "controller.kubernetes.io/pod-deletion-cost":
			if _, err := strconv.ParseInt(annotation.text(), 10, 32); err != nil {
				annotation.invalid("be an integer in quotes")
			}
		}
	}
}

func containersDiffer(spec value) {
	distinct(containersOf(spec), "name")
	distinct(slices.Collect(spec.each("containers[].ports[]")), "hostPort", "protocol=TCP", "hostIP")
}

func hostPortIsContainerPort(port value) {
	if host, own := port.key("hostPort"), port.key("containerPort"); host.given() && own.given() && host.text() != own.text() && port.settled("containerPort") {
		host.invalid("be the same as containerPort, since hostNetwork is true")
	}
}

func sleepsEndInTime(spec value) {
	const grace = "terminationGracePeriodSeconds"
	for _, container := range containersOf(spec) {
		for _, hook := range container.key("lifecycle").fields() {
			seconds, most := hook.get("sleep.seconds"), spec.key(grace).integerOr(30)
			if seconds.integerOr(0) > max(most, 0) && spec.settled(grace) {
				seconds.invalid("be at most %s, which is %d", grace, most)
			}
		}
	}
}

func claimsAreDeclared(spec value) {
	for _, container := range containersOf(spec) {
		for name := range container.each("resources.claims[].name") {
			name.declaredIn(spec, "resource claim", spec.textsAt("resourceClaims[].name"), "resourceClaims")
		}
	}
}

func devicesAreClaims(spec value) {
	devices := spec.textsAt("containers[].volumeDevices[].name", "initContainers[].volumeDevices[].name")
	for volume := range spec.each("volumes[]") {
		if slices.Contains(devices, volume.key("name").text()) {
			anyOf("persistentVolumeClaim", "ephemeral")(volume)
		}
	}
}

// mountsHaveVolumes demands that the containers of the pod's spec at a path name only volumes that it has.
// A StatefulSet adds one for each of its claim templates.
func mountsHaveVolumes(path string) check {
	return func(v value) {
		names := v.textsAt(path+".volumes[].name", "volumeClaimTemplates[].metadata.name")
		declared := make(map[string]bool, len(names))
		for _, name := range names {
			declared[name] = true
		}
		var strays []value
		for _, container := range containersOf(v.get(path)) {
			for _, use := range [...]string{"volumeMounts[].name", "volumeDevices[].name", "env[].valueFrom.fileKeyRef.volumeName"} {
				for name := range container.each(use) {
					if !declared[name.text()] && !name.blank() {
						strays = append(strays, name)
					}
				}
			}
		}
		if len(strays) > 0 && v.declares([]string{path + ".volumes", "volumeClaimTemplates"}) {
			for _, name := range strays {
				v.o.Undeclared(name.node, "volume", names)
			}
		}
	}
}
