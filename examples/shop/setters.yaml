apiVersion: v1
kind: ConfigMap
metadata:
  name: setters
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  replicas: "2"
  tag: "1.9"
  # A parent package may set this one, as the repository's root does.
  team: storefront # kpt-set: ${team}
