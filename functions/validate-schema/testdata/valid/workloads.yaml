apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app.kubernetes.io/name: web, tier: front}
  annotations: {example.com/Owner: shop}
  finalizers: [example.com/cleanup]
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 300
  revisionHistoryLimit: 3
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels: {app: web}
    matchExpressions: [{key: tier, operator: In, values: [front, edge]}]
  template:
    metadata:
      labels: {app: web, tier: front}
      annotations: {prometheus.io/scrape: "true"}
    spec:
      serviceAccountName: web
      terminationGracePeriodSeconds: 45
      imagePullSecrets: [{name: registry}]
      securityContext:
        runAsUser: 1000
        fsGroup: 2000
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: [3000]
        seccompProfile: {type: RuntimeDefault}
        sysctls: [{name: net.core.somaxconn, value: "1024"}]
      initContainers:
      - name: migrate
        image: example.com/migrate:1
        command: [migrate, up]
      - name: proxy
        image: example.com/proxy:1
        restartPolicy: Always
        startupProbe: {tcpSocket: {port: 15000}, failureThreshold: 30}
      containers:
      - name: main
        image: example.com/web:1
        imagePullPolicy: IfNotPresent
        terminationMessagePolicy: FallbackToLogsOnError
        ports:
        - {name: http, containerPort: 8080, protocol: TCP}
        - {name: metrics, containerPort: 9090}
        env:
        - {name: zone, value: east}
        - {name: pod, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
        - {name: app, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
        - {name: heap, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
        - {name: word, valueFrom: {secretKeyRef: {name: db, key: word, optional: true}}}
        - {name: level, valueFrom: {configMapKeyRef: {name: settings, key: level}}}
        envFrom:
        - {configMapRef: {name: settings}, prefix: app.}
        - secretRef: {name: db}
        resources:
          requests: {cpu: 100m, memory: 128Mi, example.com/gpu: 1}
          limits: {cpu: 1, memory: 256Mi, example.com/gpu: 1}
        resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
        livenessProbe:
          httpGet: {path: /live, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]}
          periodSeconds: 10
          successThreshold: 1
        readinessProbe: {grpc: {port: 9090}, successThreshold: 2, timeoutSeconds: 3}
        lifecycle:
          postStart: {exec: {command: [warm]}}
          preStop: {sleep: {seconds: 5}}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          appArmorProfile: {type: Localhost, localhostProfile: web}
          runAsGroup: 1000
        volumeMounts:
        - {name: cache, mountPath: /cache, subPath: web}
        - {name: settings, mountPath: /etc/web, readOnly: true, recursiveReadOnly: IfPossible}
      volumes:
      - {name: cache, emptyDir: {medium: Memory, sizeLimit: 64Mi}}
      - name: settings
        configMap: {name: settings, defaultMode: 420, items: [{key: level, path: conf/level, mode: 256}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: placed
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: placed, uid: 5b1c, controller: true}]
spec:
  replicas: 1
  selector: {matchLabels: {app: placed}}
  template:
    metadata: {labels: {app: placed}}
    spec:
      containers: [{name: main, image: example.com/placed:1}]
      os: {name: linux}
      nodeSelector: {kubernetes.io/arch: arm64}
      priorityClassName: high
      runtimeClassName: sandbox
      hostname: placed
      subdomain: shop
      readinessGates: [{conditionType: example.com/ready}]
      schedulingGates: [{name: example.com/quota}]
      hostAliases: [{ip: 192.0.2.7, hostnames: [db.example.com]}]
      dnsPolicy: None
      dnsConfig: {nameservers: [192.0.2.53], searches: [shop.example.com], options: [{name: ndots, value: "2"}]}
      tolerations:
      - {key: dedicated, operator: Equal, value: shop, effect: NoSchedule}
      - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 60}
      topologySpreadConstraints:
      - maxSkew: 1
        minDomains: 2
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        nodeTaintsPolicy: Honor
        labelSelector: {matchLabels: {app: placed}}
        matchLabelKeys: [pod-template-hash]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [{key: disk, operator: In, values: [ssd]}, {key: cores, operator: Gt, values: ["4"]}]
            - matchFields: [{key: metadata.name, operator: NotIn, values: [node-1]}]
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 10, preference: {matchExpressions: [{key: spot, operator: DoesNotExist}]}}
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: topology.kubernetes.io/zone, namespaces: [shop], labelSelector: {matchLabels: {app: db}}}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: placed}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  replicas: 3
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
      - name: main
        image: example.com/db:1
        volumeMounts: [{name: data, mountPath: /data}]
        volumeDevices: [{name: journal, devicePath: /dev/journal}]
        resources: {limits: {memory: 1Gi, hugepages-2Mi: 64Mi}}
      volumes: [{name: journal, persistentVolumeClaim: {claimName: journal}}]
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 10Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%}}
  selector: {matchLabels: {app: agent}}
  template:
    metadata:
      labels: {app: agent}
      annotations: {container.apparmor.security.beta.kubernetes.io/main: unconfined}
    spec:
      hostNetwork: true
      hostPID: true
      dnsPolicy: ClusterFirstWithHostNet
      restartPolicy: Always
      tolerations: [{operator: Exists}]
      containers:
      - name: main
        image: example.com/agent:1
        ports: [{containerPort: 9100, hostPort: 9100}]
        securityContext: {privileged: true}
        volumeMounts: [{name: host, mountPath: /host, mountPropagation: Bidirectional}]
      volumes:
      - {name: host, hostPath: {path: /var/lib/agent, type: DirectoryOrCreate}}
      - {name: tls, secret: {secretName: tls, defaultMode: 256}}
      - {name: share, nfs: {server: nas.example.com, path: /share}}
      - {name: vault, csi: {driver: secrets.example.com, readOnly: true, nodePublishSecretRef: {name: vault}}}
      - name: facts
        downwardAPI:
          items:
          - {path: labels, fieldRef: {fieldPath: metadata.labels}}
          - {path: cpu, resourceFieldRef: {containerName: main, resource: limits.cpu, divisor: 1m}}
      - name: all
        projected:
          sources:
          - serviceAccountToken: {path: token, expirationSeconds: 3600, audience: vault}
          - configMap: {name: roots, items: [{key: ca.crt, path: ca.crt}]}
          - secret: {name: tls}
      - name: scratch
        ephemeral:
          volumeClaimTemplate:
            metadata: {labels: {use: scratch}}
            spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: old}
spec:
  replicas: 1
  selector: {app: old}
  template:
    metadata: {labels: {app: old}}
    spec:
      containers: [{name: main, image: example.com/old:1}]
---
apiVersion: v1
kind: Pod
metadata: {name: shell}
spec:
  restartPolicy: Never
  activeDeadlineSeconds: 600
  nodeName: node-1
  resources: {requests: {cpu: 1}, limits: {cpu: 2}}
  resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
  containers:
  - name: main
    image: example.com/shell:1
    resources: {claims: [{name: gpu}], requests: {cpu: 500m}, limits: {cpu: 1}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: worker}
template:
  spec:
    os: {name: windows}
    securityContext: {windowsOptions: {runAsUserName: ContainerUser, gmsaCredentialSpecName: worker}}
    containers: [{name: main, image: example.com/worker:1}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: shards}
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 2
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  ttlSecondsAfterFinished: 3600
  podReplacementPolicy: Failed
  successPolicy: {rules: [{succeededIndexes: "0,2-4", succeededCount: 2}]}
  podFailurePolicy:
    rules:
    - {action: FailIndex, onExitCodes: {containerName: main, operator: In, values: [3, 42]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: example.com/shard:1}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: 30 2 * * 1-5
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: main, image: example.com/report:1}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 25%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: web}}}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: db}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}, minReplicas: 2, maxReplicas: 5, targetCPUUtilizationPercentage: 80}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
  - {type: ContainerResource, containerResource: {name: memory, container: main, target: {type: AverageValue, averageValue: 200Mi}}}
  - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 100}}}
  - type: Object
    object: {describedObject: {apiVersion: v1, kind: Service, name: web}, metric: {name: hits}, target: {type: Value, value: 2k}}
  - {type: External, external: {metric: {name: queue, selector: {matchLabels: {queue: orders}}}, target: {type: Value, value: 30}}}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 300, selectPolicy: Min, policies: [{type: Percent, value: 10, periodSeconds: 60}]}
