package builtin

func volumeChecks() table {
	mode := func(v value) {
		if n, _ := v.integer(); n < 0 || n > 0o777 {
			v.invalid("be between 0 and 0777 in octal, which is 511; a number with no leading 0 is read as decimal")
		}
	}
	iscsiName := form(unlimited, `be an iSCSI name, such as iqn.2025-01.com.example:disk`,
		matches(`^(iqn\.\d{4}-\d{2}\.[[:alnum:]-.]+:[^,;*&$|\s]+|eui.[[:alnum:]]{16}|naa.[[:alnum:]]{32})$`))
	t := table{
		// A volume with no source is an emptyDir.
		"v1.Volume": {required("name"), at("name", label), exclusive(fieldsOf("Pod", "spec.volumes", "name")...)},

		"v1.EmptyDirVolumeSource":              {at("sizeLimit", naturalQuantity)},
		"v1.HostPathVolumeSource":              {required("path"), at("path", noBacksteps)},
		"v1.LocalVolumeSource":                 {required("path"), at("path", noBacksteps)},
		"v1.SecretVolumeSource":                {required("secretName"), at("defaultMode", mode)},
		"v1.ConfigMapVolumeSource":             {required("name"), at("defaultMode", mode)},
		"v1.KeyToPath":                         {required("key", "path"), at("path", filePath), at("mode", mode)},
		"v1.PersistentVolumeClaimVolumeSource": {required("claimName")},
		"v1.EphemeralVolumeSource":             {required("volumeClaimTemplate")},
		"v1.PersistentVolumeClaimTemplate": {
			required("spec"), at("metadata.labels", labels), at("metadata.annotations", annotations),
			at("metadata.name metadata.generateName metadata.namespace", func(v value) { v.conflict("which Kubernetes chooses itself") }),
		},
		"v1.DownwardAPIVolumeSource": {at("defaultMode", mode)},
		"v1.DownwardAPIVolumeFile": {
			required("path"), at("path", filePath), at("mode", mode), oneOf("fieldRef", "resourceFieldRef"),
			at("fieldRef.fieldPath", podField(fileFields)), at("resourceFieldRef", required("containerName")),
		},
		"v1.ProjectedVolumeSource":         {at("defaultMode", mode), projectedPathsDiffer},
		"v1.VolumeProjection":              {exclusive(fieldsOf("Pod", "spec.volumes.projected.sources")...)},
		"v1.SecretProjection":              {required("name")},
		"v1.ConfigMapProjection":           {required("name")},
		"v1.ServiceAccountTokenProjection": {required("path"), at("path", filePath), at("expirationSeconds", tokenLifetime)},
		"v1.ClusterTrustBundleProjection":  {required("path"), at("path", filePath), oneOf("name", "signerName"), exclusive("name", "labelSelector")},

		"v1.CSIVolumeSource": {required("driver"), at("driver", driverName), at("nodePublishSecretRef", required("name"), at("name", subdomain))},
		"v1.CSIPersistentVolumeSource": {
			required("driver", "volumeHandle"), at("driver", driverName),
			at("controllerPublishSecretRef controllerExpandSecretRef nodePublishSecretRef nodeExpandSecretRef",
				required("name", "namespace"), at("name", subdomain), at("namespace", label)),
		},
		"v1.NFSVolumeSource":                  {required("server", "path"), at("path", absolutePath)},
		"v1.GitRepoVolumeSource":              {required("repository"), at("directory", relativePath)},
		"v1.FCVolumeSource":                   {oneOf("targetWWNs", "wwids"), when(has("targetWWNs"), required("lun"), at("lun", between(0, 255)))},
		"v1.GCEPersistentDiskVolumeSource":    {required("pdName"), at("partition", between(0, 255))},
		"v1.AWSElasticBlockStoreVolumeSource": {required("volumeID"), at("partition", between(0, 255))},
		"v1.AzureDiskVolumeSource": {
			required("diskName", "diskURI"),
			when(is("kind", "Managed"), at("diskURI", form(unlimited, `start with "/subscriptions/"`, matches(`^/subscriptions/`)))),
			when(isNot("kind", "Managed"), at("diskURI", form(unlimited, `start with "https://", unless kind is "Managed"`, matches(`^https://`)))),
		},
		"v1.VsphereVirtualDiskVolumeSource":   {required("volumePath")},
		"v1.PhotonPersistentDiskVolumeSource": {required("pdID")},
		"v1.PortworxVolumeSource":             {required("volumeID")},
		"v1.QuobyteVolumeSource":              {required("registry", "volume")},
		"v1.FlockerVolumeSource":              {oneOf("datasetName", "datasetUUID")},
	}
	// These have one type in a pod, and another in a PersistentVolume.
	for source, checks := range map[string][]check{
		"AzureFile": {required("secretName", "shareName")},
		"CephFS":    {required("monitors")},
		"Cinder":    {required("volumeID"), at("secretRef", required("name"))},
		"Flex":      {required("driver")},
		"Glusterfs": {required("endpoints", "path")},
		"RBD":       {required("monitors", "image")},
		"ScaleIO":   {required("gateway", "system", "volumeName")},
		"StorageOS": {required("volumeName"), at("volumeName volumeNamespace", label)},
		"ISCSI": {
			required("targetPortal", "iqn"), at("iqn initiatorName", iscsiName), at("lun", between(0, 255)),
			when(isTrue("chapAuthDiscovery"), required("secretRef.name")), when(isTrue("chapAuthSession"), required("secretRef.name")),
		},
	} {
		t["v1."+source+"VolumeSource"], t["v1."+source+"PersistentVolumeSource"] = checks, checks
	}
	return t
}

var tokenLifetime = between(600, 1<<32)

func projectedPathsDiffer(volume value) {
	var files []value
	for source := range volume.each("sources[]") {
		for _, projection := range source.fields() {
			for file := range projection.each("items[]") {
				files = append(files, file)
			}
		}
	}
	distinct(files, "path")
}
