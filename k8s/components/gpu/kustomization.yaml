# Gives each runtime one NVIDIA GPU. The device plugin must be installed.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: runtime.yaml
