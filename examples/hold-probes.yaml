# Probes that fit a hold: a held container gets no traffic, and is not restarted under whoever is debugging it.
apiVersion: v1
kind: Pod
metadata:
  name: hold-probes
spec:
  containers:
    - name: web
      image: example-app:1
      command: [/podinit, --hold, failure, --, httpd, -f, -p, "8080", -h, /etc]
      readinessProbe:
        exec:
          command: [/podinit, ctl, ready]
        periodSeconds: 1
      livenessProbe:
        exec:
          command: [/podinit, ctl, live, --, wget, -q, --spider, "http://127.0.0.1:8080/group"]
        periodSeconds: 1
