# Everything: Kafka by Strimzi, GPUs, a policy to start from, monitoring, and scaling on lag.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: breakeven
resources:
  - ../strimzi
components:
  - ../../components/gpu
  - ../../components/start-policy
  - ../../components/monitoring
  - ../../components/autoscaling
