# podinit in someone else's image, with no rebuild. "command" replaces the image's ENTRYPOINT and CMD, so repeat them.
apiVersion: v1
kind: Pod
metadata:
  name: inject
spec:
  initContainers:
    - name: install
      image: podinit:0.2.0
      command: [/podinit, --install, /tools]
      volumeMounts:
        - {name: tools, mountPath: /tools}
  containers:
    - name: app
      image: busybox:1.35
      command: [/tools/podinit, --, sh, -c, 'echo started; while true; do exec sleep 100; done']
      volumeMounts:
        - {name: tools, mountPath: /tools, readOnly: true}
  volumes:
    - {name: tools, emptyDir: {}}
