apiVersion: apps/v1
kind: Deployment
metadata:
  name: manager
  namespace: operators
spec:
  template:
    spec:
      containers:
      - name: manager
        args: [--log-level=debug]
