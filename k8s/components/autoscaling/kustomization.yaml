# Scales the processor on its consumer lag. KEDA, and the monitoring component, must be installed.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - processor.yaml
patches:
  # Applying the manifests again must not undo the scaling.
  - target: {kind: StatefulSet, name: breakeven-processor}
    patch: '[{"op": "remove", "path": "/spec/replicas"}]'
