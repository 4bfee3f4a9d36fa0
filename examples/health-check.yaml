# An exec probe for a server that listens on loopback alone, where the kubelet's httpGet cannot reach it.
# The image is that of Containerfile.health-check. "kubectl describe pod" shows why a probe failed.
apiVersion: v1
kind: Pod
metadata:
  name: health-check
spec:
  containers:
    - name: web
      image: health-check:1
      env:
        - {name: PODINIT_HOLD, value: exit}
        - {name: PODINIT_WAIT_FOR, value: /www/healthz}
        - {name: PODINIT_LOG_FORMAT, value: json}
      readinessProbe:
        exec:
          command: [/podinit, --probe, "http://localhost:8080/healthz"]
        periodSeconds: 1
