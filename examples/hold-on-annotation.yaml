# A crash-looping pod that can be held at its next failure, with no redeployment:
#   kubectl annotate pod hold-on-annotation podinit/hold=failure
apiVersion: v1
kind: Pod
metadata:
  name: hold-on-annotation
spec:
  containers:
    - name: app
      image: example-app:1
      command: [/podinit, --hold-file, /etc/podinit/hold, --, sh, -c, 'echo crashing; exit 3']
      volumeMounts:
        - {name: podinit, mountPath: /etc/podinit}
  volumes:
    - name: podinit
      downwardAPI:
        items:
          - path: hold
            fieldRef: {fieldPath: "metadata.annotations['podinit/hold']"}
