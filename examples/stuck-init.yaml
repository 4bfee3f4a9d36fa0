# An init container that waits for a Service with no pods, and prints nothing. It has no podinit, and needs none:
#   kubectl podinit why shop
apiVersion: v1
kind: Service
metadata:
  name: vault
spec:
  selector: {app: vault}
  ports: [{port: 8200}]
---
apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
  initContainers:
    - name: secrets
      image: busybox:1.35
      command: [sh, -c, 'wget -qO- "http://$VAULT_SERVICE_HOST:8200/v1/secret/shop" && echo fetched']
      securityContext: &confined {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  containers:
    - name: app
      image: example-app:1
      securityContext: *confined
