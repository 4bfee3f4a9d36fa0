# A pod that has never heard of podinit. Its init container crash-loops for want of /data/orders.conf, in an image
# with no shell, and the spec does not name the command.
#   kubectl podinit debug orders
apiVersion: v1
kind: Pod
metadata:
  name: orders
spec:
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  initContainers:
    - name: migrate
      image: migrate:1
      workingDir: /data
      env:
        - {name: DATABASE, value: orders}
      volumeMounts:
        - {name: data, mountPath: /data}
      securityContext: &restricted
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        readOnlyRootFilesystem: true
  containers:
    - name: app
      image: migrate:1
      command: [sleep, infinity]
      securityContext: *restricted
  volumes:
    - {name: data, emptyDir: {}}
