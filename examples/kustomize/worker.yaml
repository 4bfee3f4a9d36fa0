# A shell loop that runs until it is killed, because PID 1 has no handler for SIGTERM.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      containers:
        - name: app
          image: busybox:1.35
          command: [sh, -c, 'while :; do echo working; sleep 10; done']
