package builtin

func deviceChecks() table {
	const group = "resource.k8s.io/v1."
	request := all(
		required("deviceClassName"), at("deviceClassName", subdomain), at("selectors", maxEntries(32)),
		at("count", positive), forbidden(is("allocationMode", "All"), "count"),
	)
	return table{
		group + "DeviceClassSpec":           {at("selectors config", maxEntries(32)), at("config[]", required("opaque"))},
		group + "DeviceSelector":            {required("cel.expression"), at("cel.expression", maxLength(10<<10), deviceExpression)},
		group + "OpaqueDeviceConfiguration": {required("driver", "parameters"), at("driver", driverName)},
		group + "ResourceClaimTemplateSpec": {at("metadata.labels", labels), at("metadata.annotations", annotations)},
		group + "DeviceClaim": {
			at("requests constraints config", maxEntries(32)), at("requests", unique("name")), at("config[]", required("opaque")),
			at("constraints[].requests config[].requests", unique()), requestsAreDeclared,
		},
		group + "DeviceRequest":      {required("name"), at("name", label), oneOf("exactly", "firstAvailable"), at("firstAvailable", maxEntries(8), unique("name"))},
		group + "ExactDeviceRequest": {request},
		group + "DeviceSubRequest":   {required("name"), at("name", label), request},
		group + "DeviceConstraint": {
			oneOf("matchAttribute", "distinctAttribute"),
			at("matchAttribute distinctAttribute", form(unlimited, "be a domain and an identifier, such as example.com/model",
				matches(`^(?i)[a-z0-9]([-.a-z0-9]{0,61}[a-z0-9])?/[a-z_]\w{0,31}$`))),
		},
		group + "DeviceToleration": {at("key", qualified), at("value", labelValue), forbidden(is("operator", "Exists"), "value")},
	}
}

func requestsAreDeclared(claim value) {
	var names []string
	for request := range claim.each("requests[]") {
		name := request.key("name").text()
		names = append(names, name)
		for _, alternative := range request.textsAt("firstAvailable[].name") {
			names = append(names, name+"/"+alternative)
		}
	}
	at("constraints[].requests[] config[].requests[]", func(name value) { name.declaredIn(claim, "request", names, "requests") })(claim)
}
