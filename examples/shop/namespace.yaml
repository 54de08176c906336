apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    team: storefront # kpt-set: ${team}
