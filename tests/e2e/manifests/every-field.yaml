# Between them, these pods use every field of PodSpec and Container, but ephemeralContainers, which no new pod may have.
# Only the last is given a node.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: every-field}
value: 1000
preemptionPolicy: Never
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: every-field}
handler: runc
overhead: {podFixed: {cpu: 10m, memory: 8Mi}}
scheduling: {nodeSelector: {sandbox: 'true'}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: shop}
---
apiVersion: v1
kind: Pod
metadata:
  name: scheduling
  labels: {app: shop}
spec:
  schedulerName: nobody
  schedulingGates: [{name: example.com/later}]
  activeDeadlineSeconds: 3600
  priorityClassName: every-field
  priority: 1000
  preemptionPolicy: Never
  runtimeClassName: every-field
  overhead: {cpu: 10m, memory: 8Mi}
  nodeSelector: {disk: ssd}
  os: {name: linux}
  tolerations: [{key: dedicated, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: zone, labelSelector: {matchLabels: {role: cache}}, matchLabelKeys: [app]}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: shop}}}
  topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: shop}}}
  readinessGates: [{conditionType: example.com/balanced}]
  resourceClaims: [{name: gpu, resourceClaimName: gpu}]
  serviceAccount: shop
  serviceAccountName: shop
  automountServiceAccountToken: true
  imagePullSecrets: [{name: registry}]
  restartPolicy: OnFailure
  hostUsers: false
  hostnameOverride: shop.example
  containers:
    - {name: trainer, image: 'migrate:1', command: [sleep, '1000'], resources: {claims: [{name: gpu}]}}
    - {name: viewer, image: 'migrate:1'}
---
apiVersion: v1
kind: Pod
metadata:
  name: containers
  annotations:
    container.apparmor.security.beta.kubernetes.io/app: runtime/default
    container.apparmor.security.beta.kubernetes.io/proxy: runtime/default
    container.apparmor.security.beta.kubernetes.io/setup: unconfined
    kubectl.kubernetes.io/default-container: app
spec:
  schedulerName: nobody
  restartPolicy: Always
  terminationGracePeriodSeconds: 60
  shareProcessNamespace: true
  enableServiceLinks: false
  hostname: shop
  subdomain: shops
  setHostnameAsFQDN: true
  hostAliases: [{ip: 127.0.0.1, hostnames: [db]}]
  dnsPolicy: None
  dnsConfig: {nameservers: [127.0.0.1], searches: [shop.example], options: [{name: ndots, value: '2'}]}
  securityContext: {runAsUser: 1000, fsGroup: 2000, sysctls: [{name: net.ipv4.tcp_syncookies, value: '1'}]}
  resources: {requests: {cpu: 500m, memory: 256Mi}, limits: {cpu: '1', memory: 512Mi}}
  volumes:
    - {name: files, persistentVolumeClaim: {claimName: files}}
    - {name: disk, persistentVolumeClaim: {claimName: disk}}
    - name: scratch
      ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
    - name: limits
      downwardAPI:
        items:
          - {path: labels, fieldRef: {fieldPath: metadata.labels}}
          - {path: memory, resourceFieldRef: {containerName: app, resource: limits.memory}}
    - name: projected
      projected:
        sources:
          - downwardAPI: {items: [{path: cpu, resourceFieldRef: {containerName: proxy, resource: requests.cpu}}]}
          - secret: {name: keys}
  initContainers:
    - name: setup
      image: migrate:1
      command: [cat, /limits/memory]
      volumeMounts: [{name: limits, mountPath: /limits}]
    - name: proxy
      image: migrate:1
      command: [sleep, '1000']
      restartPolicy: Always
      ports: [{name: admin, containerPort: 9901}]
      resources: {requests: {cpu: 100m}}
      resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]
      startupProbe: {httpGet: {port: admin}}
      readinessProbe: {tcpSocket: {port: admin}}
      livenessProbe: {grpc: {port: 9901}}
      lifecycle: {preStop: {sleep: {seconds: 50}}}
      env: [{name: APP_MEMORY, valueFrom: {resourceFieldRef: {containerName: app, resource: limits.memory}}}]
  containers:
    - name: app
      image: migrate:1
      imagePullPolicy: Always
      command: [sleep]
      args: ['1000']
      workingDir: /files
      stdin: true
      stdinOnce: true
      tty: true
      terminationMessagePath: /tmp/why
      terminationMessagePolicy: FallbackToLogsOnError
      ports: [{name: web, containerPort: 8080, hostPort: 8080}]
      env:
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: KEY, valueFrom: {secretKeyRef: {name: keys, key: api}}}
      envFrom: [{prefix: SHOP_, configMapRef: {name: settings}}]
      resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 128Mi}}
      resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
      securityContext: {readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
      startupProbe: {httpGet: {port: web}, terminationGracePeriodSeconds: 5}
      readinessProbe: {httpGet: {port: web}}
      livenessProbe: {exec: {command: [cat, /files/alive]}}
      lifecycle:
        postStart: {httpGet: {port: web, path: /warm}}
        preStop: {sleep: {seconds: 40}}
      volumeDevices: [{name: disk, devicePath: /dev/disk}]
      volumeMounts:
        - {name: files, mountPath: /files, subPathExpr: $(POD), mountPropagation: HostToContainer}
        - {name: files, mountPath: /archive, readOnly: true, recursiveReadOnly: IfPossible}
        - {name: scratch, mountPath: /scratch}
        - {name: projected, mountPath: /projected}
---
apiVersion: v1
kind: Pod
metadata: {name: host}
spec:
  schedulerName: nobody
  hostNetwork: true
  hostPID: true
  hostIPC: true
  dnsPolicy: ClusterFirstWithHostNet
  containers:
    - {name: agent, image: 'migrate:1', command: [sleep, '1000'], ports: [{containerPort: 9100}]}
    - {name: reloader, image: 'migrate:1', command: [sleep, '1000'], ports: [{containerPort: 9101}]}
---
apiVersion: v1
kind: Pod
metadata: {name: placed}
spec:
  nodeName: kube-lab
  terminationGracePeriodSeconds: 1
  containers:
    - name: app
      image: migrate:1
      command: [sleep, '1000']
      restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
