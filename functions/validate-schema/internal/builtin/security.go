package builtin

import (
	"slices"
	"strings"
)

func securityChecks() table {
	profile := all(required("type"), when(is("type", "Localhost"), required("localhostProfile")),
		forbidden(isNot("type", "Localhost", ""), "localhostProfile"))
	return table{
		"v1.PodSecurityContext": {
			at("runAsUser runAsGroup fsGroup supplementalGroups[]", userID),
			at("sysctls", unique("name")),
			at("seLinuxChangePolicy", among("Recursive", "MountOption")),
		},
		"v1.SecurityContext": {at("runAsUser runAsGroup", userID), escalationIsPossible},
		"v1.SeccompProfile":  {profile, at("localhostProfile", relativePath)},
		"v1.AppArmorProfile": {profile, at("localhostProfile", trimmed)},
		"v1.Sysctl": {required("name"), at("name", form(253, "be the name of a kernel parameter, such as net.core.somaxconn",
			matches(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`)))},
		"v1.WindowsSecurityContextOptions": {
			at("gmsaCredentialSpecName", subdomain), at("gmsaCredentialSpec", notEmpty, maxLength(64<<10)),
			at("runAsUserName", form(unlimited, `be USER or DOMAIN\USER`, matches(`^([^\\]+\\)?[^"/\\:;|=,+*?<>@\[\]]{1,104}$`))),
		},
	}
}

func escalationIsPossible(context value) {
	escalation := context.key("allowPrivilegeEscalation")
	switch {
	case !escalation.isFalse():
	case context.key("privileged").isTrue():
		escalation.invalid("not be false in a privileged container")
	case slices.Contains(context.get("capabilities.add").texts(), "CAP_SYS_ADMIN"):
		escalation.invalid("not be false in a container that adds CAP_SYS_ADMIN")
	}
}

// fitsOperatingSystem forbids, in a pod's spec, the settings of the system that it does not run on.
func fitsOperatingSystem() check {
	inContexts := func(names string) []string {
		var paths []string
		for name := range strings.FieldsSeq(names) {
			paths = append(paths, "securityContext."+name, "containers[].securityContext."+name, "initContainers[].securityContext."+name)
		}
		return paths
	}
	linuxOnly := inContexts(`appArmorProfile seLinuxOptions seLinuxChangePolicy seccompProfile fsGroup fsGroupChangePolicy sysctls runAsUser
		runAsGroup supplementalGroups supplementalGroupsPolicy capabilities readOnlyRootFilesystem privileged allowPrivilegeEscalation procMount`)
	return all(
		forbidden(is("os.name", "linux"), inContexts("windowsOptions")...),
		forbidden(is("os.name", "windows"), append(linuxOnly, "hostUsers", "hostPID", "hostIPC", "shareProcessNamespace", "resources")...),
	)
}

// hostSysctls forbids the kernel parameters that a pod would share with its node.
func hostSysctls(spec value) {
	for name := range spec.each("securityContext.sysctls[].name") {
		if strings.HasPrefix(name.text(), "net.") && spec.key("hostNetwork").isTrue() {
			name.invalid("not be a parameter of the network, since hostNetwork is true")
		}
	}
}
