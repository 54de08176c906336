apiVersion: apps/v1
kind: Deployment
metadata:
  name: manager
  namespace: operators
spec:
  selector:
    matchLabels:
      app: manager
  template:
    metadata:
      labels:
        app: manager
    spec:
      containers:
      - name: manager
        image: example.com/manager:v1
