apiVersion: apps/v1
kind: Deployment
metadata:
  name: breakeven-runtime
spec:
  template:
    spec:
      containers:
        - name: main
          env:
            - {name: BREAKEVEN_POLICY_FILE, value: /etc/breakeven/policies/policies.json}
          volumeMounts:
            - {name: start-policies, mountPath: /etc/breakeven/policies, readOnly: true}
      volumes:
        - name: start-policies
          configMap: {name: breakeven-policies, optional: true}
