# An init container that stays open when it fails. This one lacks its file, /config/orders.conf.
# docs/debugging.md walks through the repair.
apiVersion: v1
kind: Pod
metadata:
  name: hold-init
spec:
  initContainers:
    - name: setup
      image: example-app:1
      command: [/podinit, --, sh, -c, 'cat "$DATABASE.conf"']
      workingDir: /config
      env:
        - {name: PODINIT_HOLD, value: failure}
        - {name: DATABASE, value: orders}
      stdin: true  # these two are for kubectl attach; kubectl exec needs neither
      tty: true
  containers:
    - name: app
      image: example-app:1
