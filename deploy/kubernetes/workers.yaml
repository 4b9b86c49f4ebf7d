# KEDA sets the replicas, and worker-pod.yaml holds all that the two kinds share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mapworker
spec:
  selector:
    matchLabels: &map {app.kubernetes.io/name: wordmill, app.kubernetes.io/component: mapworker}
  template:
    metadata:
      labels: *map
    spec:
      containers:
        - name: wordmill
          command: [mapworker]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reduceworker
spec:
  selector:
    matchLabels: &reduce {app.kubernetes.io/name: wordmill, app.kubernetes.io/component: reduceworker}
  template:
    metadata:
      labels: *reduce
    spec:
      containers:
        - name: wordmill
          command: [reduceworker]
