{{- if contains "postgres" (include "remuda.trial" .) }}
{{- $postgres := .Values.trial.postgres }}
{{ include "remuda.trial.service" (list . "postgres" 5432) }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "remuda.metadata" (list . "postgres") | nindent 2 }}
spec:
  serviceName: {{ include "remuda.name" . }}-postgres
  {{- include "remuda.trial.claim" (list . $postgres.storage) | nindent 2 }}
  {{- include "remuda.trial.workload" (list . "postgres" 999) | nindent 2 }}
      containers:
        - name: postgres
          image: {{ quote $postgres.image }}
          # An error's detail can quote a row, and rows hold prompts.
          args: [-c, log_error_verbosity=terse, -c, tcp_keepalives_idle=60, -c, max_connections=200]
          env:
            - {name: PGDATA, value: /var/lib/postgresql/data/pgdata}
            - {name: POSTGRES_USER, value: remuda}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ include "remuda.generated" . }}, key: postgres-password}
          ports:
            - {name: postgres, containerPort: 5432}
          readinessProbe:
            exec:
              command: [pg_isready, -q, -U, remuda, -h, 127.0.0.1, -p, "5432"]
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{ toJson $postgres.resources }}
          securityContext:
            {{- include "remuda.confined" . | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: run, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: run, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
{{- end }}
