# A CI agent kept alive by --pause, in place of cat or sleep infinity. Build steps come in by kubectl exec.
# When the pod is deleted, a running step gets SIGTERM and has the pod's grace period to clean up.
apiVersion: v1
kind: Pod
metadata:
  name: ci-agent
spec:
  containers:
    - name: agent
      image: example-app:1
      command: [/podinit, --pause]
