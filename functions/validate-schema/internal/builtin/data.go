package builtin

import (
	"encoding/json"
	"slices"
)

func dataChecks() table {
	return table{
		"v1.ConfigMap": {at("data binaryData", keys(dataKey)), keysAreInOneMap, dataFits("data", "binaryData")},
		"v1.Secret":    {at("data stringData", keys(dataKey)), dataFits("data", "stringData"), secretFitsType},
	}
}

func keysAreInOneMap(configMap value) {
	if !configMap.key("binaryData").given() {
		return
	}
	var names []value
	for _, field := range []string{"data", "binaryData"} {
		for key := range configMap.key(field).fields() {
			names = append(names, key)
		}
	}
	distinct(names)
}

// dataFits limits the values of two maps together.
func dataFits(fields ...string) check {
	const most = 1 << 20
	return func(object value) {
		size := 0
		for _, field := range fields {
			for _, entry := range object.key(field).fields() {
				data, _ := entry.bytes()
				if size += len(data); size > most {
					entry.invalid("be smaller, since all the values of a %s may hold 1 MiB together", object.o.Kind())
					return
				}
			}
		}
	}
}

func secretFitsType(secret value) {
	entry := func(key string) value {
		if plain := secret.key("stringData").key(key); plain.node != nil {
			return plain
		}
		return secret.key("data").key(key)
	}
	// needs demands one of some keys.
	needs := func(names ...string) {
		if !slices.ContainsFunc(names, func(name string) bool { return entry(name).node != nil }) && secret.settled("data", "stringData") {
			secret.o.Lacks(secret.key("type").node, "key", names...)
		}
	}
	needsJSON := func(name string) {
		needs(name)
		if data, ok := entry(name).bytes(); ok && entry(name).node != nil && json.Unmarshal(data, new(map[string]json.RawMessage)) != nil {
			entry(name).invalid("hold a JSON object")
		}
	}
	switch secret.key("type").text() {
	case "kubernetes.io/tls":
		needs("tls.crt")
		needs("tls.key")
	case "kubernetes.io/basic-auth":
		needs("username", "password")
	case "kubernetes.io/ssh-auth":
		needs("ssh-privatekey")
	case "kubernetes.io/dockercfg":
		needsJSON(".dockercfg")
	case "kubernetes.io/dockerconfigjson":
		needsJSON(".dockerconfigjson")
	case "kubernetes.io/service-account-token":
		const account = "kubernetes.io/service-account.name"
		if secret.get("metadata.annotations").key(account).blank() && secret.settled("metadata.annotations") {
			secret.o.Lacks(secret.key("type").node, "annotation", account)
		}
	}
}
