# Kafka in the same namespace, with its topics, users and ACLs. Strimzi 0.49 or later must be watching the namespace,
# with its restricted pod security provider.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: breakeven
resources:
  - ../../base
  - kafka.yaml
  - topics-and-users.yaml
components:
  - ../../components/sasl-tls
configMapGenerator:
  - name: breakeven
    behavior: merge
    literals:
      - BREAKEVEN_BOOTSTRAP=breakeven-kafka-bootstrap:9093
