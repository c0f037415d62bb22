{{- /* Takes the root context and components. */}}
{{- define "remuda.pods" -}}
matchLabels:
  {{- include "remuda.release" (first .) | nindent 2 }}
matchExpressions:
  - {key: app.kubernetes.io/component, operator: In, values: {{ rest . | toJson }}}
{{- end }}

{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- $callers := dict
  "host" (list "gateway" "host")
  "postgres" (list "gateway" "host" "migrate")
  "redis" (list "gateway" "host")
  "s3" (list "host")
  "model" (list "host") }}
{{- $ports := dict "gateway" 7420 "host" 7430 "postgres" 5432 "redis" 6379 "s3" 9000 "model" 7440 }}
{{- $opsPorts := dict "gateway" 7421 "host" 7431 }}
{{- range $name := printf "gateway host %s" (include "remuda.trial" .) | trim | splitList " " }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "remuda.metadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "remuda.selector" (list $ $name) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ get $ports $name }}}]
      {{- if ne $name "gateway" }}
      from:
        - podSelector:
            {{- include "remuda.pods" (prepend (get $callers $name) $) | nindent 12 }}
      {{- else if $policy.publicFrom }}
      from: {{ toJson $policy.publicFrom }}
      {{- end }}
    {{- if and $policy.metricsFrom (hasKey $opsPorts $name) }}
    - ports: [{port: {{ get $opsPorts $name }}}]
      from: {{ toJson $policy.metricsFrom }}
    {{- end }}
{{- end }}
{{- if $policy.egress }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "remuda.metadata" (list . "egress") | nindent 2 }}
spec:
  podSelector:
    {{- include "remuda.pods" (list . "gateway" "host" "migrate") | nindent 4 }}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to:
        - podSelector:
            matchLabels:
              {{- include "remuda.release" . | nindent 14 }}
    {{- toYaml $policy.egress | nindent 4 }}
{{- end }}
{{- end }}
