{{- if contains "redis" (include "remuda.trial" .) }}
{{ include "remuda.trial.service" (list . "redis" 6379) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "remuda.metadata" (list . "redis") | nindent 2 }}
spec:
  strategy: {type: Recreate}
  {{- include "remuda.trial.workload" (list . "redis" 999) | nindent 2 }}
      containers:
        - name: redis
          image: {{ quote .Values.trial.redis.image }}
          command: [redis-server]
          args: [--bind, {{ ternary "::" "0.0.0.0" .Values.ipv6 | quote }}, --port, "6379", --save, "", --requirepass, $(REDIS_PASSWORD)]
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ include "remuda.generated" . }}, key: redis-password}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: redis}
            periodSeconds: 2
          resources: {{ toJson .Values.trial.redis.resources }}
          securityContext:
            {{- include "remuda.confined" . | nindent 12 }}
{{- end }}
