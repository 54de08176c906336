apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  region: ${REGION}
