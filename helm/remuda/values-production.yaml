# A starting point: copy it and change the example's names. It needs three Secrets in the release's namespace:
#
#   remuda        REMUDA_SECRET, database-url, redis-url
#   remuda-blobs  AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
#   remuda-model  ANTHROPIC_API_KEY, OPENAI_API_KEY or DEEPSEEK_API_KEY
#
# and the certificate remuda-tls.

image:
  repository: your-registry/remuda

publicUrl: https://remuda.example.com

existingSecret: remuda
postgres:
  existingSecret: remuda
  key: database-url
redis:
  existingSecret: remuda
  key: redis-url
blobs:
  url: s3://example-bucket/remuda
  existingSecret: remuda-blobs
model:
  existingSecret: remuda-model

env:
  REMUDA_LOG_FORMAT: json

gateway:
  autoscaling:
    enabled: true
  resources:
    requests: {cpu: 500m, memory: 512Mi}

host:
  autoscaling:
    enabled: true
  resources:
    requests: {cpu: "2", memory: 8Gi, ephemeral-storage: 40Gi}
    limits: {memory: 16Gi}
  env:
    AWS_REGION: us-east-1

ingress:
  enabled: true
  tlsSecret: remuda-tls

networkPolicy:
  enabled: true
  metricsFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}

# Turn these on where the Prometheus Operator runs.
monitoring:
  serviceMonitor: false
  alerts: false
