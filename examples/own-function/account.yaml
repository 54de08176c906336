apiVersion: v1
kind: ServiceAccount
metadata:
  name: worker # runs the queue
  namespace: tenant
