apiVersion: apps/v1
kind: Deployment
metadata:
  name: manager
  namespace: operators
spec:
  replicas: 3
