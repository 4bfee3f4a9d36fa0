# As sidecar.yaml, in one PID namespace. Neither podinit is PID 1, and each signals only its own descendants.
apiVersion: v1
kind: Pod
metadata:
  name: sidecar-shared-pids
spec:
  shareProcessNamespace: true
  containers:
    - name: app
      image: example-app:1
      command: [/podinit, --control, --, /app]
    - name: sidecar
      image: example-app:1
      command: [/podinit, --hold, failure, --, cat, /etc/sidecar.conf]
