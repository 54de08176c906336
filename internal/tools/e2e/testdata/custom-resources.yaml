# A CRD that uses each part of the schema language, and objects that the server takes.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pool, listKind: PoolList, plural: pools, singular: pool, shortNames: [pl], categories: [shop]}
  conversion: {strategy: None}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns: [{name: Size, type: integer, format: int32, jsonPath: .spec.replicas}]
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        x-kubernetes-validations: [{rule: "self.metadata.name.startsWith('pool-')", message: the name must start with pool-}]
        properties:
          metadata: {type: object, properties: {name: {type: string, maxLength: 30}}}
          status: {type: object, required: [replicas], properties: {replicas: {type: integer}, selector: {type: string}}}
          spec:
            type: object
            required: [mode, source]
            x-kubernetes-validations:
            - {rule: self.min <= self.max, messageExpression: "'min must be at most max'", fieldPath: .min}
            - {rule: "self.mode != 'Safe' || has(self.window)", message: a safe pool needs a window, reason: FieldValueRequired}
            properties:
              mode: {type: string, enum: [Fast, Safe]}
              replicas: {type: integer}
              min: {type: integer, minimum: 0, default: 1}
              max: {type: integer, maximum: 100, exclusiveMaximum: true, default: 5}
              ratio: {type: number, multipleOf: 0.25}
              paused: {type: boolean, nullable: true}
              zone: {type: string, maxLength: 20, pattern: '^[a-z]+(-[a-z0-9]+)*$', x-kubernetes-validations: [{rule: self == oldSelf}]}
              memory:
                x-kubernetes-int-or-string: true
                anyOf: [{type: integer}, {type: string}]
                pattern: '^[0-9]+(Mi|Gi)?$'
              window:
                type: object
                minProperties: 1
                properties: {start: {type: string, format: date-time}, length: {type: string, format: duration}}
              source:
                type: object
                oneOf: [{required: [git]}, {required: [address]}]
                properties:
                  git: {type: string, minLength: 4, maxLength: 80, x-kubernetes-validations: [{rule: isURL(self)}]}
                  address: {type: string, anyOf: [{format: ipv4}, {format: ipv6}]}
                  key: {type: string, format: byte}
              tags: {type: array, maxItems: 3, x-kubernetes-list-type: set, items: {type: string, maxLength: 20}}
              ports:
                type: array
                minItems: 1
                maxItems: 8
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [port, protocol]
                items:
                  type: object
                  required: [port]
                  properties:
                    port: {type: integer, minimum: 1, maximum: 65535}
                    protocol: {type: string, enum: [TCP, UDP], default: TCP}
              weights:
                type: object
                maxProperties: 4
                additionalProperties: {type: object, x-kubernetes-map-type: atomic, properties: {share: {type: integer, minimum: 1}}}
              values: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {level: {type: integer}}}
              objects:
                type: array
                items: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: example.com/v1
kind: Pool
metadata:
  name: pool-web
  namespace: default
  labels: {app: web, example.com/tier: front}
  annotations: {example.com/owner: shop team}
spec:
  mode: Safe
  replicas: 3
  min: 6
  max: 12
  ratio: 0.75
  paused: false
  zone: europe-west1
  memory: 512Mi
  window: {start: "2025-01-31T12:00:00Z", length: 90m}
  source: {git: "https://git.example.com/shop", key: c2hvcA==}
  tags: [blue, green, canary]
  ports: [{port: 53}, {port: 53, protocol: UDP}, {port: 8080, protocol: TCP}]
  weights: {east.example.com: {share: 2}, west: {share: 1}}
  values: {level: 2, image: {name: shop, tag: stable}, hosts: [one, two], debug: true}
  objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings, namespace: shop, labels: {app: web}, annotations: {note: made by the pool}}
    data: {colour: red}
status: {replicas: 3, selector: app=web}
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: pool-batch, namespace: default}
spec:
  mode: Fast
  min: 2
  memory: 1024
  source: {address: 192.0.2.10}
  tags: [night]
  ports: [{port: 9090}]
  values: {queue: {name: jobs, retries: 3, backoff: [short, long]}, owner: data team, limits: {jobs: 20, memory: large}}
  objects:
  - {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, suspend: true}}
