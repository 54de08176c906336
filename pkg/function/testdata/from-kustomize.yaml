apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      config.kubernetes.io/depends-on: /namespaces/shop/ServiceAccount/web
      config.kubernetes.io/origin: |
        path: ../base/app.yaml
      krmpipe.dev/setters: |
        spec.replicas: ${replicas}
        spec.template.spec.containers[name=web].image: web:${tag}
      kustomize.config.k8s.io/id: |
        group: apps
        kind: Deployment
        name: web
        namespace: shop
        version: v1
      pulumi.com/waitFor: condition=Available
      config.kubernetes.io/index: '0'
      internal.config.kubernetes.io/index: '0'
      internal.config.kubernetes.io/annotations-migration-resource-id: '0'
      internal.config.kubernetes.io/id: '1'
      config.k8s.io/id: '1'
    name: web
    namespace: shop
  spec:
    replicas: 1
    template:
      spec:
        containers:
        - envFrom:
          - configMapRef:
              name: env
          image: web:1
          name: web
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    annotations:
      config.kubernetes.io/origin: |
        path: ../base/app.yaml
      kustomize.config.k8s.io/id: |
        kind: ServiceAccount
        name: web
        namespace: shop
        version: v1
      config.kubernetes.io/index: '1'
      internal.config.kubernetes.io/index: '1'
      internal.config.kubernetes.io/annotations-migration-resource-id: '1'
      internal.config.kubernetes.io/id: '2'
      config.k8s.io/id: '2'
    name: web
    namespace: shop
- apiVersion: v1
  data:
    A: b
  kind: ConfigMap
  metadata:
    annotations:
      config.kubernetes.io/origin: |
        configuredIn: ../base/kustomization.yaml
        configuredBy:
          apiVersion: builtin
          kind: ConfigMapGenerator
      internal.config.kubernetes.io/generatorBehavior: unspecified
      internal.config.kubernetes.io/needsHashSuffix: enabled
      kustomize.config.k8s.io/id: |
        kind: ConfigMap
        name: env
        namespace: shop
        version: v1
      config.kubernetes.io/index: '2'
      internal.config.kubernetes.io/index: '2'
      internal.config.kubernetes.io/annotations-migration-resource-id: '2'
      internal.config.kubernetes.io/id: '3'
      config.k8s.io/id: '3'
    name: env
    namespace: shop
functionConfig:
  apiVersion: v1
  data: {}
  kind: ConfigMap
  metadata:
    annotations:
      config.kubernetes.io/function: |
        exec: {path: tee, args: [sent]}
      config.kubernetes.io/origin: |
        path: ../component/capture.yaml
      config.kubernetes.io/local-config: 'true'
    name: capture
