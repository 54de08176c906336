apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- deployment.yaml
#+kubebuilder:scaffold:resource

patches:
# [HA] Uncomment to run three replicas.
- path: replicas.yaml
#+kubebuilder:scaffold:replicaspatch

# [DEBUG] Uncomment to log every request.
#- path: debug.yaml
#+kubebuilder:scaffold:debugpatch
