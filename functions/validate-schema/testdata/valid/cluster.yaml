apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}
spec: {finalizers: [kubernetes]}
---
apiVersion: v1
kind: Node
metadata: {name: node-1}
spec: {podCIDRs: [10.244.1.0/24], taints: [{key: dedicated, value: shop, effect: NoSchedule}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: all}
spec:
  hard: {requests.storage: 1Ti, services.loadbalancers: 1, count/jobs.batch: 10, requests.example.com/gpu: 4}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: high}
spec:
  hard: {pods: 10, requests.cpu: 4, limits.memory: 16Gi}
  scopes: [NotTerminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: sizes}
spec:
  limits:
  - type: Container
    min: {cpu: 50m}
    defaultRequest: {cpu: 100m, memory: 64Mi}
    default: {cpu: 500m, memory: 256Mi}
    max: {cpu: 2}
    maxLimitRequestRatio: {cpu: 10}
  - {type: Pod, max: {memory: 4Gi}}
  - {type: PersistentVolumeClaim, min: {storage: 1Gi}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 10000000
preemptionPolicy: Never
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
overhead: {podFixed: {cpu: 100m}}
scheduling: {nodeSelector: {sandbox: "true"}, tolerations: [{key: sandbox, operator: Exists}]}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: leader}
spec: {holderIdentity: web-0, leaseDurationSeconds: 15, leaseTransitions: 1, renewTime: "2025-01-31T12:00:00.000000Z"}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.example.com}
spec:
  group: metrics.example.com
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {name: metrics, namespace: shop, port: 443}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: robot}
spec:
  signerName: example.com/robots
  expirationSeconds: 86400
  usages: [client auth, digital signature]
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUE1FTUNBUUF3RURFT01Bd0dBMVVFQXd3RmNtOWliM1F3S2pBRkJnTXJaWEFESVFDT2JSdUZMT1RhUS93dApJY3VIamd4M3BoeVhCckVhUzc3K01YblBUTHlGOGFBQU1BVUdBeXRsY0FOQkFEWWhZdDJ4aG9vbkJlZnVLY1E2Ckltc0NrRUdiWFhMcGY3Um41ZEFqZVgwczRzVlVOczdxVTZtclpNT3MvS2c3bS9mUEVGOUliMnYxcEVPN0Z4eW8KOXdBPQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: shop}
spec:
  matchingPrecedence: 500
  priorityLevelConfiguration: {name: shop}
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects: [{kind: ServiceAccount, serviceAccount: {name: "*", namespace: shop}}, {kind: Group, group: {name: staff}}]
    resourceRules: [{verbs: [list, watch], apiGroups: ["*"], resources: [pods], namespaces: [shop]}]
    nonResourceRules: [{verbs: ["*"], nonResourceURLs: [/healthz/*]}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: shop}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 50
    limitResponse: {type: Queue, queuing: {queues: 16, handSize: 4, queueLengthLimit: 50}}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
spec:
  selectors: [{cel: {expression: "device.driver == 'gpu.example.com'"}}]
  config: [{opaque: {driver: gpu.example.com, parameters: {sharing: time}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: pair}
spec:
  devices:
    requests: [{name: gpus, exactly: {deviceClassName: gpu.example.com, allocationMode: ExactCount, count: 2}}]
    constraints: [{requests: [gpus], matchAttribute: example.com/model}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu}
spec:
  spec:
    devices:
      requests: [{name: gpu, firstAvailable: [{name: large, deviceClassName: large}, {name: small, deviceClassName: small}]}]
