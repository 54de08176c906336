apiVersion: v1
kind: Namespace
metadata:
  name: shop # kpt-set: ${namespace}
  labels:
    team: storefront # kpt-set: ${team}
