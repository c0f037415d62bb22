{{- if .Values.monitoring.serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "remuda.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ merge (include "remuda.labels" (list . "monitoring") | fromYaml) .Values.monitoring.labels | toJson }}
spec:
  selector:
    matchLabels:
      {{- include "remuda.release" . | nindent 6 }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [gateway-ops, host-ops]}
  endpoints:
    - {port: ops, path: /metrics, interval: {{ quote .Values.monitoring.interval }}}
{{- end }}
