{{/* Names and labels. Where a template takes a list, it is the root context and a component. */}}

{{/* Short enough for every suffix, and for the hash in a StatefulSet's pod label. */}}
{{- define "remuda.name" -}}
{{- $name := ternary .Release.Name (printf "%s-remuda" .Release.Name) (contains "remuda" .Release.Name) | replace "." "-" }}
{{- if gt (len $name) 40 }}{{ trunc 33 $name | trimSuffix "-" }}-{{ sha256sum $name | trunc 6 }}{{ else }}{{ $name }}{{ end }}
{{- end }}

{{- define "remuda.release" -}}
app.kubernetes.io/name: remuda
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "remuda.selector" -}}
{{ include "remuda.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "remuda.metadata" -}}
{{- $ := first . -}}
name: {{ include "remuda.name" $ }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "remuda.labels" . | nindent 2 }}
{{- end }}

{{- define "remuda.labels" -}}
{{- $ := first . -}}
{{ include "remuda.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{/* The address that a server listens on, without its port. */}}
{{- define "remuda.any" -}}
{{ ternary "[::]" "0.0.0.0" .Values.ipv6 }}
{{- end }}

{{/* The trial's components that this release runs, with a space between them. */}}
{{- define "remuda.trial" -}}
{{- $own := dict "postgres" .Values.postgres.existingSecret "redis" .Values.redis.existingSecret "s3" .Values.blobs.url }}
{{- $_ := set $own "model" (or .Values.model.existingSecret .Values.model.url) }}
{{- range $component, $given := $own }}{{ if not $given }}{{ $component }} {{ end }}{{ end }}
{{- end }}
