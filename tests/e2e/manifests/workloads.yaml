# The pods of api-worker, which fail, have the labels of api and one more.
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: migrate:1
          command: [sleep, '1000']
          env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api-worker}
spec:
  selector: {matchLabels: {app: api, role: worker}}
  template:
    metadata: {labels: {app: api, role: worker}}
    spec:
      containers:
        - name: app
          image: migrate:1
          command: [cat, /absent]
          env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: 0 0 * * *
  suspend: true
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: app
              image: migrate:1
              command: [cat, /absent]
              env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
