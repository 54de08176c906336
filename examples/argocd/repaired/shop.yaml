apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - app: cart
          - app: search
  template:
    metadata:
      name: "{{.app}}"
    spec:
      project: default
      source:
        repoURL: https://github.com/krmpipe/krmpipe
        path: "examples/argocd/repaired/apps/{{.app}}"
      destination:
        name: in-cluster
        namespace: shop
