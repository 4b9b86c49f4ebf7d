# KEDA reads the consumers' lag, so they must exist before any worker does.
apiVersion: batch/v1
kind: Job
metadata:
  name: wordmill-init
spec:
  # A Job cannot be changed, so it makes way for the next apply.
  ttlSecondsAfterFinished: 60
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: wordmill
          command: [jobctl, init]
          # The servers may be starting too.
          args: [--wait, 10m]
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 128Mi}
