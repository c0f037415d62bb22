{{/* Takes the root context, a component and its port. */}}
{{- define "remuda.trial.service" -}}
{{- $this := initial . -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "remuda.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "remuda.selector" $this | nindent 4 }}
  ports:
    - {name: {{ last $this }}, port: {{ last . }}, targetPort: {{ last $this }}}
{{- end }}

{{/* The start of a workload's spec, up to its pod's. Its labels have no version, so that an upgrade of Remuda restarts
no store. Takes the root context, a component and the id of the image's user. */}}
{{- define "remuda.trial.workload" -}}
{{- $this := initial . -}}
replicas: 1
selector:
  matchLabels:
    {{- include "remuda.selector" $this | nindent 4 }}
template:
  metadata:
    labels:
      {{- include "remuda.selector" $this | nindent 6 }}
  spec:
    {{- include "remuda.pod" (list (first .) (last .)) | nindent 4 }}
{{- end }}

{{/* Takes the root context and a size. */}}
{{- define "remuda.trial.claim" -}}
volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      {{- with (first .).Values.trial.storageClassName }}
      storageClassName: {{ quote . }}
      {{- end }}
      resources:
        requests: {storage: {{ last . | quote }}}
{{- end }}
