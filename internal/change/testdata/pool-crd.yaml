apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  names: {kind: Pool, plural: pools}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-validations: [{rule: '!has(oldSelf.zone) || has(self.zone)', message: zone cannot be removed}]
            properties:
              zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: zone is immutable}]}
              tier: {type: string, default: basic, x-kubernetes-validations: [{rule: self == oldSelf, message: tier is immutable}]}
              disks:
                type: array
                maxItems: 10
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf, message: a disk cannot shrink}]}
