# PostgreSQL and Redis on one claim, behind a migration and beside an exporter. Their programs are the node's.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata: {labels: {app: db}}
    spec:
      securityContext: {runAsUser: 65534, runAsGroup: 65534}
      volumes: [{name: usr, hostPath: {path: /usr}}]
      initContainers:
        - name: migrate
          image: database:1
          command: [database, migrate]
          volumeMounts: &mounts
            - {name: data, mountPath: /data}
            - {name: usr, mountPath: /usr, readOnly: true}
      containers:
        - name: postgres
          image: database:1
          args: [postgres]
          volumeMounts: *mounts
          startupProbe: {exec: {command: [database, ready]}, periodSeconds: 1, timeoutSeconds: 10, failureThreshold: 90}
        - {name: redis, image: 'database:1', command: [database, redis], volumeMounts: *mounts}
        - {name: exporter, image: 'database:1', command: [database, exporter], volumeMounts: *mounts}
