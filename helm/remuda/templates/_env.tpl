{{/* The containers' variables. Each group is a map from a name to a value or a `valueFrom`. */}}

{{/* Takes the root context and the names of groups; a later group wins. References come first, since $(NAME) sees
only the variables above it. */}}
{{- define "remuda.env" -}}
{{- $all := dict }}
{{- range $group := rest . }}
{{- range $name, $value := include (printf "remuda.env.%s" $group) (first $) | fromYaml }}
{{- $_ := set $all $name $value }}
{{- end }}
{{- end }}
{{- $references := list }}
{{- $plain := list }}
{{- range $name, $value := $all }}
{{- if and (kindIs "map" $value) (hasKey $value "valueFrom") }}
{{- $references = append $references (dict "name" $name "valueFrom" $value.valueFrom) }}
{{- else if kindIs "string" $value }}
{{- $plain = append $plain (dict "name" $name "value" $value) }}
{{- else if not (kindIs "invalid" $value) }}
{{- $plain = append $plain (dict "name" $name "value" (toJson $value)) }}
{{- end }}
{{- end }}
{{- concat $references $plain | toYaml }}
{{- end }}

{{/* Takes a Secret's name and a key. */}}
{{- define "remuda.fromSecret" -}}
{valueFrom: {secretKeyRef: {name: {{ first . | quote }}, key: {{ last . | quote }}}}}
{{- end }}

{{- define "remuda.generated" -}}
{{ include "remuda.name" . }}-generated
{{- end }}

{{- define "remuda.env.database" -}}
{{- with .Values.postgres.existingSecret }}
REMUDA_DATABASE_URL: {{ include "remuda.fromSecret" (list . $.Values.postgres.key) }}
{{- else }}
POSTGRES_PASSWORD: {{ include "remuda.fromSecret" (list (include "remuda.generated" .) "postgres-password") }}
REMUDA_DATABASE_URL: postgres://remuda:$(POSTGRES_PASSWORD)@{{ include "remuda.name" . }}-postgres:5432/remuda?sslmode=disable
{{- end }}
{{- end }}

{{- define "remuda.env.node" -}}
{{- $secret := .Values.existingSecret | default (include "remuda.generated" .) }}
REMUDA_SECRET: {{ include "remuda.fromSecret" (list $secret "REMUDA_SECRET") }}
REMUDA_OTHER_SECRET: {valueFrom: {secretKeyRef: {name: {{ quote $secret }}, key: REMUDA_OTHER_SECRET, optional: true}}}
REMUDA_NODE_TLS: {{ .Values.nodeTls }}
{{- with .Values.publicUrl }}
REMUDA_PUBLIC_URL: {{ quote . }}
{{- end }}
{{- with .Values.redis.existingSecret }}
REMUDA_REDIS_URL: {{ include "remuda.fromSecret" (list . $.Values.redis.key) }}
{{- else }}
REDIS_PASSWORD: {{ include "remuda.fromSecret" (list (include "remuda.generated" .) "redis-password") }}
REMUDA_REDIS_URL: redis://:$(REDIS_PASSWORD)@{{ include "remuda.name" . }}-redis:6379
{{- end }}
{{- end }}

{{- define "remuda.env.gateway" -}}
REMUDA_LISTEN: "{{ include "remuda.any" . }}:7420"
REMUDA_OPS_LISTEN: "{{ include "remuda.any" . }}:7421"
REMUDA_DRAIN_SPREAD: {{ int .Values.gateway.drainSeconds }}s
{{- if .Values.gateway.tlsSecret }}
REMUDA_TLS_CERT: /etc/remuda/tls/tls.crt
REMUDA_TLS_KEY: /etc/remuda/tls/tls.key
{{- end }}
{{- with .Values.oidc }}
{{- if .issuer }}
{{- $_ := required "oidc needs publicUrl, to which people come back" $.Values.publicUrl }}
REMUDA_OIDC_ISSUER: {{ quote .issuer }}
REMUDA_OIDC_CLIENT_ID: {{ required "oidc.issuer needs oidc.clientId" .clientId | quote }}
REMUDA_OIDC_RULES: {{ toJson .rules }}
{{- with .existingSecret }}
REMUDA_OIDC_CLIENT_SECRET: {{ include "remuda.fromSecret" (list . "REMUDA_OIDC_CLIENT_SECRET") }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- define "remuda.env.host" -}}
POD_IP: {valueFrom: {fieldRef: {fieldPath: status.podIP}}}
REMUDA_ADVERTISE: "{{ ternary "[$(POD_IP)]" "$(POD_IP)" .Values.ipv6 }}:7430"
REMUDA_LISTEN: "{{ include "remuda.any" . }}:7430"
REMUDA_OPS_LISTEN: "{{ include "remuda.any" . }}:7431"
REMUDA_DATA: /var/lib/remuda/host
REMUDA_DRAIN_GRACE: {{ int .Values.host.drainSeconds }}s
{{- with .Values.blobs.url }}
REMUDA_BLOB_URL: {{ quote . }}
{{- else }}
REMUDA_BLOB_URL: s3://remuda
AWS_ENDPOINT: http://{{ include "remuda.name" . }}-s3:9000
AWS_ALLOW_HTTP: true
AWS_ACCESS_KEY_ID: remuda
AWS_SECRET_ACCESS_KEY: {{ include "remuda.fromSecret" (list (include "remuda.generated" .) "s3-password") }}
{{- end }}
{{- if contains "model" (include "remuda.trial" .) }}
{{- if .Values.model.name }}{{ fail "model.name needs model.url or model.existingSecret" }}{{ end }}
REMUDA_MODEL_URL: http://{{ include "remuda.name" . }}-model:7440/v1
REMUDA_MODEL: scripted
{{- else }}
{{- with .Values.model.url }}
REMUDA_MODEL_URL: {{ quote . }}
{{- end }}
{{- with .Values.model.name }}
REMUDA_MODEL: {{ quote . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "remuda.env.given" }}{{ toYaml .Values.env }}{{ end }}
{{- define "remuda.env.givenGateway" }}{{ toYaml .Values.gateway.env }}{{ end }}
{{- define "remuda.env.givenHost" }}{{ toYaml .Values.host.env }}{{ end }}
