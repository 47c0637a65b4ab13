apiVersion: apps/v1
kind: Deployment
metadata:
  name: breakeven-runtime
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: breakeven-runtime
  template:
    metadata:
      labels:
        app.kubernetes.io/name: breakeven-runtime
        breakeven.dev/client: "true"
    spec:
      automountServiceAccountToken: false
      # Kubernetes would otherwise add BREAKEVEN_* variables of its own for the services.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: breakeven-runtime
      containers:
        - name: main
          image: breakeven/producer-runtime
          ports:
            - {name: http, containerPort: 8472}
          envFrom:
            - configMapRef: {name: breakeven}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - name: BREAKEVEN_TOKEN
              valueFrom: {secretKeyRef: {name: breakeven-tokens, key: runtime}}
            - {name: BREAKEVEN_POLICY_DIR, value: /var/cache/breakeven}
            - {name: JAVA_TOOL_OPTIONS, value: -Xmx768m}
          resources:
            # The CPU limit is part of the hardware class, since it moves the thresholds.
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          startupProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: policies, mountPath: /var/cache/breakeven}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
        - name: policies
          emptyDir: {sizeLimit: 256Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: breakeven-runtime
spec:
  maxUnavailable: 1
  # Pods that are not ready because Kafka is away must not hold up the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: breakeven-runtime
