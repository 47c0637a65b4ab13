apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: breakeven
spec:
  # The jobs are breakeven-processor, breakeven-sink and breakeven-runtime.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/part-of: breakeven
  podMetricsEndpoints:
    - {port: http, path: /q/metrics, interval: 30s}
