---
# Source: shop/templates/empty.yaml
---
# Source: shop/templates/cm.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  port: "123"
  debug: "yes"
  note: "Grüße <&>"
  text: |
    a

    b
---
apiVersion: example.com/v1
kind: Job
metadata:
  name: custom
spec:
  big: 9007199254740993
  ratio: 1.5
  nothing: null
  template: {spec: {containers: [{name: x, image: z}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      initContainers:
      containers:
        - name: app
          image: app:1
          command: [/app, "$(PORT)"]
          args: ["a b"]
          env:
---
apiVersion: v1
kind: List
items:
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {generateName: nightly-}
    spec:
      schedule: "0 * * * *"
      jobTemplate: {spec: {template: {spec: {containers: [{name: job, image: job:1, command: [/job]}]}}}}
