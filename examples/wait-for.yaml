# In place of an init container that runs: until nc -z db 5432; do sleep 2; done
# It logs why it waits, stops when the pod is deleted, and after a timeout "kubectl describe pod" shows the cause.
apiVersion: v1
kind: Pod
metadata:
  name: wait-for
spec:
  initContainers:
    - name: wait
      image: podinit:0.2.0
      command: [/podinit, --wait-for, "tcp://db:5432", --wait-timeout, 5m]
  containers:
    - name: app
      image: example-app:1
