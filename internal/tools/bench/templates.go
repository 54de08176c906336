package main

// Templates of valid resources, for fmt.Sprintf with a name.
const (
	metadata = `metadata:
  name: %[1]s
  namespace: staging
  labels:
    ` + stamp + "\n"

	// mutation is an annotation, for fmt.Sprintf with the group, kind and name of its source.
	mutation = `    config.kubernetes.io/apply-time-mutation: |
      - sourceRef:
          group: "%s"
          kind: %s
          name: %s
          namespace: staging
        sourcePath: $.metadata.name
        targetPath: $.metadata.labels.part-of
`

	deployment = `apiVersion: apps/v1
kind: Deployment
` + metadata + `    env: dev # kpt-set: ${env}
spec:
  replicas: 1 # kpt-set: ${replicas}
  selector:
    matchLabels:
      app: %[1]s
  template:
    metadata:
      labels:
        app: %[1]s
    spec:
      containers:
      - name: server
        image: example.com/server:v1.0.0 # kpt-set: example.com/server:${tag}
        ports:
        - containerPort: 8080
`

	// podNeeds goes on from the end of deployment.
	podNeeds = `        env:
        - name: LOG_LEVEL
          valueFrom:
            configMapKeyRef: {name: %[1]s, key: LOG_LEVEL}
        envFrom:
        - configMapRef: {name: %[1]s-by-hand}
      serviceAccountName: %[1]s
`

	service = `apiVersion: v1
kind: Service
` + metadata + `spec:
  selector:
    app: %[1]s
  ports:
  - name: http
    port: 80
    targetPort: 8080
`

	configMap = `apiVersion: v1
kind: ConfigMap
` + metadata + `data:
  # Read once, at start-up.
  LOG_LEVEL: info
  server.properties: |
    port=8080
    timeout=30s
`

	serviceAccount = `apiVersion: v1
kind: ServiceAccount
` + metadata + `automountServiceAccountToken: false
`

	roleBinding = `apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
` + metadata + `roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: view
subjects:
- kind: ServiceAccount
  name: %[1]s
`

	policyMember = `apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMPolicyMember
` + metadata + `spec:
  member: group:%[1]s@example.com
  role: roles/viewer
  resourceRef:
    kind: Project
    external: projects/shop
`

	networkPolicy = `apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
` + metadata + `spec:
  podSelector:
    matchLabels:
      app: %[1]s
  policyTypes: [Ingress]
`
)

// Templates of a CRD and its object. Each takes a number; customResource takes a name first.
// The CRD has a conversion webhook because the catalog's set-namespace would add that namespace anyway.
const (
	crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: shelf%[1]ds.shop.example.com
  labels:
    ` + stamp + `
spec:
  group: shop.example.com
  scope: Namespaced
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        service:
          name: app-0
          namespace: staging
  names:
    kind: Shelf%[1]d
    plural: shelf%[1]ds
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status:
            type: object
            properties:
`
	crdSection = `              section%d:
                type: object
                properties:
`
	crdField = `                  field%d:
                    description: |-
                      What the controller last saw of this part of the shelf.
                      It is empty until the shelf has been stocked once.
                    type: string
`
	customResource = `apiVersion: shop.example.com/v1
kind: Shelf%[2]d
metadata:
  annotations:
    pulumi.com/waitFor: jsonpath={.status.section0.field0}=stocked
  name: %[1]s
  namespace: staging
  labels:
    ` + stamp + "\n"
)
