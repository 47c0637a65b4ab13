# The base, with a GPU for each runtime.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: breakeven
resources:
  - ../../base
components:
  - ../../components/gpu
