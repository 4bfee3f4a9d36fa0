# A hold in an image that has only /podinit and a static /app, with no privilege and no writable disk.
#   kubectl exec hold-no-shell -- /podinit ctl status
apiVersion: v1
kind: Pod
metadata:
  name: hold-no-shell
spec:
  restartPolicy: Never
  containers:
    - name: app
      image: static-app:1
      command: [/podinit, --hold, failure, --, /app]
      securityContext:
        runAsUser: 1000650000
        capabilities: {drop: [ALL]}
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
