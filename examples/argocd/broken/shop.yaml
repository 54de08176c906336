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
          - app: serach
  template:
    metadata:
      name: "{{.app}}"
    spec:
      project: default
      source:
        repoURL: https://github.com/krmpipe/krmpipe
        path: "examples/argocd/broken/apps/{{.app}}"
      destination:
        name: in-cluster
        namespace: shop
