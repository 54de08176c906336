apiVersion: example.com/v1
kind: Stamp
metadata:
  name: stamp
  annotations:
    config.kubernetes.io/local-config: "true"
    # The path starts from the kustomization that lists this file, not from this file.
    config.kubernetes.io/function: |
      exec:
        path: ./plugins/stamp.sh
