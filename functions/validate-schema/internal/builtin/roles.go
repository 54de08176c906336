package builtin

func roleChecks() table {
	const (
		rbac  = "rbac.authorization.k8s.io"
		group = rbac + "/v1."
	)
	// An empty apiGroup gets the right one by default.
	inRBACGroup := when(isNot("apiGroup", ""), at("apiGroup", among(rbac)))
	return table{
		group + "Role": {at("rules[].nonResourceURLs", func(v value) { v.conflict("which only a ClusterRole may have") })},
		group + "PolicyRule": {
			required("verbs"),
			when(lacks("nonResourceURLs"), required("apiGroups", "resources")),
			forbidden(has("nonResourceURLs"), "apiGroups", "resources", "resourceNames"),
		},
		group + "AggregationRule": {required("clusterRoleSelectors")},

		// validate-namespace reports a ServiceAccount with no namespace.
		group + "RoleBinding":        {required("roleRef"), at("roleRef.kind", among("Role", "ClusterRole"))},
		group + "ClusterRoleBinding": {required("roleRef"), at("roleRef.kind", among("ClusterRole"))},
		group + "RoleRef":            {required("kind", "name"), at("name", pathSegment), inRBACGroup},
		group + "Subject": {
			required("kind", "name"), at("kind", among("ServiceAccount", "User", "Group")),
			when(is("kind", "ServiceAccount"), at("name", subdomain)),
			forbidden(is("kind", "ServiceAccount"), "apiGroup"),
			when(is("kind", "User", "Group"), inRBACGroup),
		},
	}
}
