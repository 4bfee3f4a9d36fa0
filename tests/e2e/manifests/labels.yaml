# A pod that a ReplicaSet, a Service and a disruption budget each select by other labels. Nothing selects by team.
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web, tier: front, track: stable, budget: tight, team: shop}
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: app, image: 'migrate:1', command: [sleep, '1000']}]
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {tier: front, track: stable}
  ports: [{port: 80}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  minAvailable: 1
  selector: {matchExpressions: [{key: budget, operator: In, values: [tight, loose]}]}
