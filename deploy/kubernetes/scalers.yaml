# A trigger's lag is its consumer's queued and running tasks, so their sum is the
# whole backlog. target and lagThreshold are a pod's WORDMILL_CONCURRENCY.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: mapworker
spec:
  scaleTargetRef: {name: mapworker}
  minReplicaCount: 0
  maxReplicaCount: 50
  pollingInterval: 2
  cooldownPeriod: 120
  advanced:
    scalingModifiers: {formula: small + bulk, target: "2"}
  triggers:
    - type: nats-jetstream
      name: small
      metadata:
        natsServerMonitoringEndpoint: set-in-kustomization
        account: set-in-kustomization
        stream: WORDMILL_TASKS
        consumer: map-small
        lagThreshold: "2"
    - type: nats-jetstream
      name: bulk
      metadata:
        natsServerMonitoringEndpoint: set-in-kustomization
        account: set-in-kustomization
        stream: WORDMILL_TASKS
        consumer: map-bulk
        lagThreshold: "2"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: reduceworker
spec:
  scaleTargetRef: {name: reduceworker}
  minReplicaCount: 0
  maxReplicaCount: 16
  pollingInterval: 2
  cooldownPeriod: 120
  advanced:
    scalingModifiers: {formula: small + bulk, target: "2"}
  triggers:
    - type: nats-jetstream
      name: small
      metadata:
        natsServerMonitoringEndpoint: set-in-kustomization
        account: set-in-kustomization
        stream: WORDMILL_TASKS
        consumer: reduce-small
        lagThreshold: "2"
    - type: nats-jetstream
      name: bulk
      metadata:
        natsServerMonitoringEndpoint: set-in-kustomization
        account: set-in-kustomization
        stream: WORDMILL_TASKS
        consumer: reduce-bulk
        lagThreshold: "2"
