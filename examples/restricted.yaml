# The "restricted" Pod Security Standard, with a uid that has no passwd entry. podinit needs no privilege.
apiVersion: v1
kind: Pod
metadata:
  name: restricted
spec:
  containers:
    - name: app
      image: example-app:1
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000650000
        capabilities: {drop: [ALL]}
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        seccompProfile: {type: RuntimeDefault}
