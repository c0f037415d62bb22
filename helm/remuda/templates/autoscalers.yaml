{{- range $name, $role := pick .Values "gateway" "host" }}
{{- if $role.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "remuda.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "remuda.name" $ }}-{{ $name }}}
  minReplicas: {{ int $role.autoscaling.minReplicas }}
  maxReplicas: {{ int $role.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ int $role.autoscaling.cpuPercent }}}
    {{- with $role.autoscaling.turnsPerPod }}
    - type: Pods
      pods:
        metric: {name: remuda_turns_running}
        target: {type: AverageValue, averageValue: {{ int . | quote }}}
    {{- end }}
  behavior:
    # One drain at a time, so that sessions are not handed to a pod that is about to go too.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - {type: Pods, value: 1, periodSeconds: {{ max 60 $role.drainSeconds | min 1800 }}}
{{- end }}
{{- end }}
