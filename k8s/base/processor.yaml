apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: breakeven-processor
spec:
  serviceName: breakeven-processor
  replicas: 2
  podManagementPolicy: Parallel
  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}
  selector:
    matchLabels:
      app.kubernetes.io/name: breakeven-processor
  template:
    metadata:
      labels:
        app.kubernetes.io/name: breakeven-processor
    spec:
      automountServiceAccountToken: false
      # Kubernetes would otherwise add BREAKEVEN_* variables of its own for the services.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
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
              app.kubernetes.io/name: breakeven-processor
      containers:
        - name: main
          image: breakeven/stream-processor
          ports:
            - {name: http, containerPort: 8471}
          envFrom:
            - configMapRef: {name: breakeven}
          env:
            # A pod that comes back under its name takes up its own tasks and state again.
            - name: BREAKEVEN_INSTANCE_ID
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - {name: BREAKEVEN_STATE_DIR, value: /var/lib/breakeven/state}
            - {name: BREAKEVEN_STANDBYS, value: "1"}
            - {name: JAVA_TOOL_OPTIONS, value: -Xmx512m}
          resources:
            requests: {cpu: "1", memory: 1280Mi}
            limits: {memory: 1280Mi}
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
            - {name: state, mountPath: /var/lib/breakeven}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: breakeven-processor
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: breakeven-processor
  ports:
    - {name: http, port: 8471, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: breakeven-processor
spec:
  maxUnavailable: 1
  # Pods that are not ready because Kafka is away must not hold up the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: breakeven-processor
