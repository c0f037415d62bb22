{{- /* Not a hook: one that ran before the install would wait for a Postgres and a Secret that the install makes, and
one that ran after it would deadlock with --wait. New pods wait for the schema instead, while the old ones serve. */}}
{{- define "remuda.migration" -}}
activeDeadlineSeconds: {{ int .Values.migration.deadlineSeconds }}
template:
  metadata:
    labels:
      {{- include "remuda.labels" (list . "migrate") | nindent 6 }}
  spec:
    {{- include "remuda.pod" (list . 10001) | nindent 4 }}
    {{- range $field, $value := pick .Values.gateway "nodeSelector" "tolerations" }}
    {{ $field }}: {{ toJson $value }}
    {{- end }}
    restartPolicy: OnFailure
    containers:
      - {{- include "remuda.until" (list . "migrate" "remuda migrate") | nindent 8 }}
    volumes: {{ toJson .Values.volumes }}
{{- end }}
{{- $spec := include "remuda.migration" . }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- /* A Job cannot be changed or run again. The revision is always 1 under `helm template`, hence the hash. */}}
  name: {{ include "remuda.name" . }}-migrate-{{ .Release.Revision }}-{{ sha256sum $spec | trunc 6 }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "remuda.labels" (list . "migrate") | nindent 4 }}
spec:
  {{- $spec | nindent 2 }}
