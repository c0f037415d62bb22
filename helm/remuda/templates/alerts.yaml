{{- if .Values.monitoring.alerts }}
{{- /* The file is for any Prometheus. Here its rules are narrowed to this release, whose jobs are named after its Services. */}}
{{- $own := printf "namespace=%q,job=~\"%s-(gateway|host)-ops\"" .Release.Namespace (include "remuda.name" .) }}
{{- $file := .Files.Get "files/alerts.yaml" | replace "job=~\"remuda.*\"" $own | fromYaml }}
{{- range (first $file.groups).rules }}
{{- $_ := set .labels "namespace" $.Release.Namespace }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "remuda.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ merge (include "remuda.labels" (list . "monitoring") | fromYaml) .Values.monitoring.labels | toJson }}
spec:
  {{- toYaml $file | nindent 2 }}
{{- end }}
