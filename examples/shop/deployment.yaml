apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    # The server reads its configuration at start-up, so its permissions come first.
    config.kubernetes.io/depends-on: rbac.authorization.k8s.io/namespaces/shop/RoleBinding/web-reads-config
    pulumi.com/waitFor: condition=Available
spec:
  replicas: 2 # kpt-set: ${replicas}
  selector:
    matchLabels:
      app.kubernetes.io/name: web
  template:
    metadata:
      labels:
        app.kubernetes.io/name: web
        app.kubernetes.io/version: "1.9" # kpt-set: ${tag}
    spec:
      serviceAccountName: web
      containers:
        - name: web
          image: registry.example.com/shop/web:1.9 # kpt-set: registry.example.com/shop/web:${tag}
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
