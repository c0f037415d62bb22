{{/* The parts that pods share. */}}

{{/* Takes the root context and the id of the image's user. */}}
{{- define "remuda.pod" -}}
automountServiceAccountToken: false
{{- /* Otherwise each Service becomes variables, such as REMUDA_HOST_PORT, that look like settings. */}}
enableServiceLinks: false
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
securityContext:
  runAsNonRoot: true
  runAsUser: {{ last . }}
  runAsGroup: {{ last . }}
  fsGroup: {{ last . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "remuda.confined" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{- define "remuda.image" -}}
{{- $repository := required "set image.repository to where you pushed the image that deploy/Dockerfile builds" .Values.image.repository -}}
image: "{{ $repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{/* A container that repeats a command until it succeeds. Takes the root context, a name and the command. */}}
{{- define "remuda.until" -}}
{{- $ := first . -}}
name: {{ index . 1 }}
{{ include "remuda.image" $ }}
command: [tini, --, sh, -c, "until {{ last . }}; do sleep 2; done"]
env:
  {{- include "remuda.env" (list $ "database" "given") | nindent 2 }}
resources: {{ toJson $.Values.migration.resources }}
securityContext:
  {{- include "remuda.confined" $ | nindent 2 }}
{{- with $.Values.volumeMounts }}
volumeMounts: {{ toJson . }}
{{- end }}
{{- end }}

{{/* A node exits while the schema is behind, and so does this command. Waiting here spares it the restart back-off. */}}
{{- define "remuda.waitForSchema" -}}
{{ include "remuda.until" (list . "wait-for-schema" "remuda admin nodes >/dev/null") }}
{{- end }}

{{- define "remuda.probes" -}}
startupProbe:
  httpGet: {path: /healthz, port: ops}
  periodSeconds: 1
  failureThreshold: 120
readinessProbe:
  httpGet: {path: /readyz, port: ops}
  periodSeconds: 2
  timeoutSeconds: 2
livenessProbe:
  httpGet: {path: /healthz, port: ops}
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
{{- end }}

{{/* The rest take the root context and `gateway` or `host`. */}}

{{- define "remuda.rollout" -}}
{{- $role := get (first .).Values (last .) -}}
{{- if not $role.autoscaling.enabled -}}
replicas: {{ int $role.replicas }}
{{ end -}}
strategy:
  rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
selector:
  matchLabels:
    {{- include "remuda.selector" . | nindent 4 }}
{{- end }}

{{- define "remuda.podMetadata" -}}
{{- $role := get (first .).Values (last .) -}}
labels: {{ merge (include "remuda.labels" . | fromYaml) $role.podLabels | toJson }}
{{- /* The cluster autoscaler would otherwise keep every node that has a pod with an emptyDir. */}}
annotations: {{ merge (dict) $role.podAnnotations (dict "cluster-autoscaler.kubernetes.io/safe-to-evict" "true") | toJson }}
{{- end }}

{{- define "remuda.placement" -}}
{{- $role := get (first .).Values (last .) -}}
topologySpreadConstraints:
  {{- with $role.topologySpreadConstraints }}
  {{- toYaml . | nindent 2 }}
  {{- else }}
  {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    matchLabelKeys: [pod-template-hash]
    labelSelector:
      matchLabels:
        {{- include "remuda.selector" $ | nindent 8 }}
  {{- end }}
  {{- end }}
{{- range $field, $value := pick $role "priorityClassName" "runtimeClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with $value }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}
