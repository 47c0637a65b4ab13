apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: breakeven-processor
spec:
  template:
    spec:
      containers:
        - name: main
          volumeMounts:
            - {name: kafka, mountPath: /etc/breakeven/kafka, readOnly: true}
      volumes:
        - name: kafka
          projected:
            sources:
              - configMap: {name: breakeven-kafka}
              - secret: {name: breakeven-cluster-ca-cert}
              - secret: {name: breakeven-processor}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: breakeven-sink
spec:
  template:
    spec:
      containers:
        - name: main
          volumeMounts:
            - {name: kafka, mountPath: /etc/breakeven/kafka, readOnly: true}
      volumes:
        - name: kafka
          projected:
            sources:
              - configMap: {name: breakeven-kafka}
              - secret: {name: breakeven-cluster-ca-cert}
              - secret: {name: breakeven-sink}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: breakeven-runtime
spec:
  template:
    spec:
      containers:
        - name: main
          volumeMounts:
            - {name: kafka, mountPath: /etc/breakeven/kafka, readOnly: true}
      volumes:
        - name: kafka
          projected:
            sources:
              - configMap: {name: breakeven-kafka}
              - secret: {name: breakeven-cluster-ca-cert}
              - secret: {name: breakeven-runtime}
