{{- range $name, $role := pick .Values "gateway" "host" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "remuda.metadata" (list $ $name) | nindent 2 }}
spec:
  maxUnavailable: {{ $role.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "remuda.selector" (list $ $name) | nindent 6 }}
{{- end }}
