# An init container that never finishes. Under podinit it stops as soon as the pod is deleted,
# and --control lets you look inside: kubectl exec init-container -c setup -- /podinit ctl status
apiVersion: v1
kind: Pod
metadata:
  name: init-container
spec:
  initContainers:
    - name: setup
      image: example-app:1
      command: [/podinit, --control, --, sh, -c, 'while :; do sleep 2; echo hello; done']
      env:
        - {name: DATABASE, value: orders}
  containers:
    - name: app
      image: example-app:1
