# inject as a Kustomize function. kubectl-podinit must be on PATH.
#   kustomize build --enable-alpha-plugins --enable-exec examples/kustomize
# For Argo CD, put kubectl and the plugin into its repo server, and those two flags into kustomize.buildOptions.
resources:
  - worker.yaml
transformers:
  - |-
    apiVersion: podinit/v1
    kind: Inject
    metadata:
      name: podinit
      annotations:
        config.kubernetes.io/function: |
          exec: {path: ./inject}
