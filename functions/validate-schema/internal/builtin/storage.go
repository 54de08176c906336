package builtin

import "slices"

func storageChecks() table {
	const group = "storage.k8s.io/v1."
	accessModes := all(required("accessModes"), at("accessModes", func(modes value) {
		texts := modes.texts()
		if slices.Contains(texts, "ReadWriteOncePod") && len(slices.Compact(texts)) > 1 {
			modes.invalid(`hold no other mode beside "ReadWriteOncePod"`)
		}
	}))
	sources := fieldsOf("PersistentVolume", "spec", "accessModes", "capacity", "claimRef", "mountOptions", "nodeAffinity",
		"persistentVolumeReclaimPolicy", "storageClassName", "volumeAttributesClassName", "volumeMode")
	parameters := at("parameters", keys(notEmpty), maxEntries(512), maxBytes(256<<10))
	return table{
		"v1.PersistentVolumeClaim": {required("spec")},
		"v1.PersistentVolumeClaimSpec": {
			accessModes, required("resources.requests.storage"), at("resources.requests.storage", positiveQuantity),
			when(isNot("storageClassName", ""), at("storageClassName", subdomain)),
			when(isNot("volumeAttributesClassName", ""), at("volumeAttributesClassName", subdomain)),
			// The server drops a dataSource of any other kind.
			when(is("dataSource.kind", "PersistentVolumeClaim", "VolumeSnapshot"), required("dataSource.name")),
		},
		"v1.TypedObjectReference": {
			required("kind", "name"),
			when(is("apiGroup", ""), at("kind", among("PersistentVolumeClaim"))), when(isNot("apiGroup", ""), at("apiGroup", subdomain)),
		},

		"v1.PersistentVolume": {required("spec"), at("spec", required("capacity.storage"))},
		"v1.PersistentVolumeSpec": {
			accessModes, oneOf(sources...), at("capacity", keys(among("storage")), values(positiveQuantity)),
			at("storageClassName volumeAttributesClassName", subdomain),
			when(has("local"), required("nodeAffinity")), forbidden(lacks("csi"), "volumeAttributesClassName"),
		},
		"v1.VolumeNodeAffinity": {required("required")},

		group + "StorageClass": {
			required("provisioner"), at("provisioner", qualifiedInAnyCase), parameters,
			when(isNot("reclaimPolicy", ""), at("reclaimPolicy", among("Delete", "Retain"))), at("allowedTopologies", entriesDiffer),
		},
		"v1.TopologySelectorTerm":             {at("matchLabelExpressions", unique("key"))},
		"v1.TopologySelectorLabelRequirement": {required("key", "values"), at("key", qualified), at("values", unique())},

		group + "VolumeAttributesClass": {required("driverName", "parameters"), at("driverName", qualifiedInAnyCase), parameters},
		group + "CSIStorageCapacity":    {required("storageClassName"), at("storageClassName", subdomain), at("capacity", naturalQuantity)},
		group + "CSIDriverSpec": {
			at("fsGroupPolicy", among("ReadWriteOnceWithFSType", "File", "None")),
			at("volumeLifecycleModes[]", among("Persistent", "Ephemeral")),
			at("tokenRequests", unique("audience")), at("tokenRequests[].expirationSeconds", tokenLifetime),
			at("nodeAllocatableUpdatePeriodSeconds", atLeast(10)),
		},
		group + "CSINodeDriver": {required("name", "nodeID"), at("name", driverName), at("topologyKeys", unique()), at("allocatable.count", natural)},
		group + "CSINodeSpec":   {at("drivers", unique("name"))},
		group + "VolumeAttachment": {
			required("spec.attacher", "spec.nodeName", "spec.source"), at("spec.nodeName", subdomain),
			at("spec.source", oneOf("persistentVolumeName", "inlineVolumeSpec")),
		},
	}
}
