apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: database
  namespace: flux-system
spec:
  interval: 10m
  path: ./examples/flux/repaired/database
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  targetNamespace: shop
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
spec:
  dependsOn:
    - name: database
  interval: 10m
  path: ./examples/flux/repaired/shop
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  targetNamespace: shop
  postBuild:
    substitute:
      REGION: eu-west
