# These defaults give a trial with its own Postgres, Redis, S3 server and scripted model. Each of the four goes away
# when you name your own. values-production.yaml is the starting point for a real installation.

# No image is published. Build deploy/Dockerfile and push it where your nodes can pull it.
image:
  repository: ""
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The address that people use, with any path prefix. The Ingress takes its host and path from it. While it is empty,
# gateways answer only to localhost, as through `kubectl port-forward`.
publicUrl: ""

# A Secret with the key REMUDA_SECRET and, during a rotation, REMUDA_OTHER_SECRET. If empty, the chart makes one and
# keeps it. Name your own if you deploy with `helm template`, as Argo CD does: that cannot read the kept one.
existingSecret: ""

postgres:
  # A Secret, and the key in it that holds a postgres:// URL.
  existingSecret: ""
  key: url

redis:
  # A Secret, and the key in it that holds a redis:// or rediss:// URL.
  existingSecret: ""
  key: url

blobs:
  # s3://bucket/prefix, gs://… or az://…
  url: ""
  # A Secret whose keys become variables of the hosts, such as AWS_ACCESS_KEY_ID. Workload identity needs none: see
  # host.serviceAccountAnnotations.
  existingSecret: ""

model:
  # A Secret whose keys become variables of the hosts. ANTHROPIC_API_KEY, OPENAI_API_KEY or DEEPSEEK_API_KEY alone is
  # enough. With `url`, the key is REMUDA_MODEL_KEY.
  existingSecret: ""
  url: ""
  name: ""

oidc:
  issuer: ""
  clientId: ""
  # A Secret with the key REMUDA_OIDC_CLIENT_SECRET.
  existingSecret: ""
  # Who may sign in, such as [{group: eng, tenant: acme, role: admin}, {domain: acme.com, tenant: acme}].
  rules: []

# TLS between nodes, with a certificate that derives from the secret. Nodes that differ in this cannot talk.
nodeTls: true
# Set it if pods' first addresses are IPv6.
ipv6: false

# Variables for gateways and hosts, by name. A list or a map is passed as JSON, unless it is a `valueFrom`.
env: {}
# Volumes for gateways, hosts and the migration, such as a private CA's certificate.
volumes: []
volumeMounts: []

gateway:
  replicas: 2
  service:
    type: ClusterIP
    port: 7420
    annotations: {}
  # A kubernetes.io/tls Secret, for gateways that serve TLS themselves.
  tlsSecret: ""
  # A stopping gateway closes its sockets at random moments within this time.
  drainSeconds: 5
  maxUnavailable: 1
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 6
    cpuPercent: 70
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 2Gi}
  env: {}
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # Replaces the default, which prefers different zones and nodes.
  topologySpreadConstraints: []

host:
  replicas: 2
  # How long a stopping host lets model calls and tools finish. The pod's grace period follows it.
  drainSeconds: 120
  maxUnavailable: 1
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 10
    cpuPercent: 70
    # Above 0, also scales on remuda_turns_running, which a metrics adapter must serve as a pod metric.
    turnsPerPod: 0
  # Agents' commands count against these. Keep the limit above REMUDA_COMMAND_MEMORY (4 GiB).
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 8Gi}
  # Holds working copies and caches. An emptyDir if empty; it may be, say, an `ephemeral` claim.
  dataVolume: {}
  # For a runtime with its own kernel, such as Kata Containers.
  runtimeClassName: ""
  # The sandbox mounts its own /proc, which needs the container's unmasked. Kubernetes allows that only in a user
  # namespace. Turn it off only for a runtime that masks nothing.
  userNamespace: true
  # The runtimes' default profiles forbid the namespaces and mounts that the sandbox makes. To narrow these, name
  # Localhost profiles of your own.
  seccompProfile: {type: Unconfined}
  appArmorProfile: {type: Unconfined}
  seLinuxOptions: {}
  serviceAccountAnnotations: {}
  env: {}
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []

migration:
  # The Job tries until Postgres answers, and fails after this long.
  deadlineSeconds: 3600
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 256Mi}

ingress:
  enabled: false
  className: ""
  # The certificate, if publicUrl is https. The controller's default if empty.
  tlsSecret: ""
  # Other controllers need the same in their own words: bodies of 1 GiB, no buffering, 5 minutes for an answer.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 1g
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "300"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "300"

networkPolicy:
  enabled: false
  # Peers that may reach the gateways, such as the ingress controller's namespace. Anybody if empty.
  publicFrom: []
  # Peers that may read metrics. Nobody if empty.
  metricsFrom: []
  # If not empty, gateways, hosts and the migration reach only DNS, this release's pods, and what these rules allow.
  egress: []

# The first two need the Prometheus Operator.
monitoring:
  serviceMonitor: false
  alerts: false
  # Labels by which your Prometheus selects them.
  labels: {}
  interval: 30s

# One pod each, with no replica and no backup.
trial:
  # The cluster's default if empty.
  storageClassName: ""
  postgres:
    image: postgres:17-bookworm
    storage: 8Gi
    resources:
      requests: {cpu: 100m, memory: 256Mi}
  redis:
    image: redis:7.2-bookworm
    resources:
      requests: {cpu: 20m, memory: 32Mi}
  s3:
    image: rclone/rclone:1.73.3
    storage: 20Gi
    resources:
      requests: {cpu: 20m, memory: 128Mi}
  model:
    resources:
      requests: {cpu: 10m, memory: 32Mi}
