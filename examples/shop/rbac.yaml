apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  namespace: shop # kpt-set: ${namespace}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: read-config
  namespace: shop # kpt-set: ${namespace}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: web-reads-config
  namespace: shop # kpt-set: ${namespace}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: read-config
subjects:
  - kind: ServiceAccount
    name: web
    namespace: shop # kpt-set: ${namespace}
