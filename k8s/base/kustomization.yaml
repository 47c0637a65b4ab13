# The three services, for a Kafka cluster with no authentication whose topics exist.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: breakeven
labels:
  - pairs:
      app.kubernetes.io/part-of: breakeven
    includeTemplates: true
resources:
  - namespace.yaml
  - processor.yaml
  - sink.yaml
  - runtime.yaml
  - network-policies.yaml
configMapGenerator:
  - name: breakeven
    literals:
      - BREAKEVEN_BOOTSTRAP=kafka:9092
      - BREAKEVEN_TOPIC_PREFIX=breakeven.
      - BREAKEVEN_SINK=http://breakeven-sink:8470
      - QUARKUS_HTTP_HOST=0.0.0.0
images:
  - {name: breakeven/stream-processor, newTag: 0.1.0}
  - {name: breakeven/sink-service, newTag: 0.1.0}
  - {name: breakeven/producer-runtime, newTag: 0.1.0}
