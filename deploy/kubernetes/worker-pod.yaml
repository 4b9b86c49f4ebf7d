apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-worker
spec:
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      # Longer than WORDMILL_LONG_GRACE. A pod leaves as soon as its tasks have.
      terminationGracePeriodSeconds: 3630
      containers:
        - name: wordmill
          env:
            - {name: WORDMILL_CONCURRENCY, value: "2"}
            - {name: WORDMILL_GRACE, value: 20s}
            # Scale-in takes no notice of which pods are busy. A task that it has
            # cut short once may take this long to finish the next time.
            - {name: WORDMILL_LONG_GRACE, value: 1h}
            - {name: WORDMILL_LISTEN, value: ":8080"}
            - {name: WORDMILL_LOG_FORMAT, value: json}
            - {name: WORDMILL_SPILL_DIR, value: /spill}
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          # A worker sizes itself to the memory limit.
          resources:
            requests: {cpu: "2", memory: 2Gi, ephemeral-storage: 10Gi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: spill, mountPath: /spill}
      volumes:
        - name: spill
          emptyDir: {}
