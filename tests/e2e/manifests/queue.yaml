# Each container says in its log that it has run. Only app and worker share a volume.
# The worker takes longer to stop than a held container is given, and writes down how far it came.
apiVersion: v1
kind: Pod
metadata: {name: queue}
spec:
  terminationGracePeriodSeconds: 45
  automountServiceAccountToken: false
  volumes:
    - {name: jobs, persistentVolumeClaim: {claimName: jobs}}
    - {name: scratch, emptyDir: {}}
  initContainers:
    - {name: migrate, image: 'busybox:1.35', command: [sh, -c, 'echo ran migrate | tr a-z A-Z']}
    - name: proxy
      image: busybox:1.35
      restartPolicy: Always
      command: [sh, -c, 'trap exit TERM; echo ran proxy | tr a-z A-Z; sleep 1000 & wait']
  containers:
    - name: app
      image: busybox:1.35
      command: [sh, -c, 'trap exit TERM; echo ran app | tr a-z A-Z; sleep 1000 & wait']
      volumeMounts:
        - {name: jobs, mountPath: /jobs}
        - {name: scratch, mountPath: /scratch}
    - name: worker
      image: busybox:1.35
      command:
        - sh
        - -c
        - |
          trap 'sleep 12; echo finished >>/jobs/stop; exit' TERM
          echo ran worker | tr a-z A-Z
          sleep 1000 & wait
      lifecycle:
        postStart: {exec: {command: [touch, /tmp/post-start]}}
        preStop: {exec: {command: [sh, -c, 'echo pre-stop >>/jobs/stop || true']}}
      volumeMounts: [{name: jobs, mountPath: /jobs}]
