# Two podinit containers in one pod. The sidecar is held, the app runs on, and each ctl reaches its own.
apiVersion: v1
kind: Pod
metadata:
  name: sidecar
spec:
  containers:
    - name: app
      image: example-app:1
      command: [/podinit, --control, --, /app]
    - name: sidecar
      image: example-app:1
      command: [/podinit, --hold, failure, --, cat, /etc/sidecar.conf]
