# Workers, scaled by KEDA on the length of the queues. Set the image, and create the secret first:
#
#   kubectl create secret generic pathyard --from-literal=url=redis://worker:PASSWORD@redis:6379 \
#     --from-literal=address=redis.default.svc:6379 --from-literal=username=game \
#     --from-literal=password=PASSWORD
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pathyard
spec:
  strategy: # an old worker is stopped only once a new one is warm
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels: {app: pathyard}
  template:
    metadata:
      labels: {app: pathyard}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9750"}
    spec:
      terminationGracePeriodSeconds: 30 # longer than drain_time
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: worker
          image: pathyard:0.2.0
          env:
            - name: PATHYARD_REDIS
              valueFrom:
                secretKeyRef: {name: pathyard, key: url}
          ports:
            - {name: http, containerPort: 9750}
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi} # these set `threads` and `memory_limit`
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http} # fails while it warms, for up to a minute
            periodSeconds: 2
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: pathyard
spec:
  secretTargetRef:
    - {parameter: address, name: pathyard, key: address}
    - {parameter: username, name: pathyard, key: username}
    - {parameter: password, name: pathyard, key: password}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: pathyard
spec:
  scaleTargetRef: {name: pathyard}
  minReplicaCount: 1 # edits need a worker too, and do not show in these queues
  maxReplicaCount: 16
  pollingInterval: 5
  # A job is deleted with its reply, so a stream's length is its backlog. Do not add consumerGroup:
  # it overrides streamLength.
  triggers:
    - type: redis-streams
      metadata: {stream: "pathyard:{main}:jobs", streamLength: "200"}
      authenticationRef: {name: pathyard}
    - type: redis-streams
      metadata: {stream: "pathyard:{main}:bulk", streamLength: "1000"}
      authenticationRef: {name: pathyard}
