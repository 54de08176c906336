apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.a.dev
spec:
  group: a.dev
  names: {kind: Widget}
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          metadata: {type: object}
          size: &size {type: integer}
          aliased: *size
          merged: {<<: *size, enum: [2, 1]}
          phase: {type: string, enum: [Up, Down, null]}
          shapes: {enum: [a, {b: c}]}
          port: {x-kubernetes-int-or-string: true}
          memory:
            x-kubernetes-int-or-string: true
            pattern: ^[0-9]+(([KMGTPE]i)|[numkMGTPE])?$
          flags: {type: object, additionalProperties: {type: boolean}}
          loose: {type: object, additionalProperties: true}
          closed: {type: object, additionalProperties: false}
          anything: {x-kubernetes-preserve-unknown-fields: true}
          partly:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              known: {type: object}
          ratios: {type: array, items: {type: number}}
          blobs: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
          template: {type: object, x-kubernetes-embedded-resource: true}
          scalar: oops
          twisted: {type: [string], properties: [a], items: [b], enum: c}
  - name: v2
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  - name: v3
  - name: v4
    schema: {openAPIV3Schema: [a]}
  - name: v5
    schema: {openAPIV3Schema: {type: array}}
  - stray
---
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: legacies.a.dev
spec:
  group: a.dev
  names: {kind: Legacy}
  version: v1
  validation:
    openAPIV3Schema:
      type: object
      properties:
        spec: {type: object}
---
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: pruneds.a.dev
spec:
  group: a.dev
  names: {kind: Pruned}
  preserveUnknownFields: false
  versions: [{name: v1}, {name: v2}]
  validation:
    openAPIV3Schema:
      type: object
      properties:
        spec: {type: object}
