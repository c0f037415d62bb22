{{- if contains "model" (include "remuda.trial" .) }}
{{ include "remuda.trial.service" (list . "model" 7440) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "remuda.metadata" (list . "model") | nindent 2 }}
spec:
  {{- include "remuda.trial.workload" (list . "model" 10001) | nindent 2 }}
      containers:
        - name: model
          {{- include "remuda.image" . | nindent 10 }}
          args: [scripted-model, --listen, "{{ include "remuda.any" . }}:7440"]
          ports:
            - {name: model, containerPort: 7440}
          readinessProbe:
            tcpSocket: {port: model}
            periodSeconds: 2
          resources: {{ toJson .Values.trial.model.resources }}
          securityContext:
            {{- include "remuda.confined" . | nindent 12 }}
{{- end }}
