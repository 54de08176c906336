apiVersion: v1
kind: ConfigMap
metadata:
  name: setters
data:
  project-id: shop-prod
