{{- if contains "s3" (include "remuda.trial" .) }}
{{- $s3 := .Values.trial.s3 }}
{{ include "remuda.trial.service" (list . "s3" 9000) }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "remuda.metadata" (list . "s3") | nindent 2 }}
spec:
  serviceName: {{ include "remuda.name" . }}-s3
  {{- include "remuda.trial.claim" (list . $s3.storage) | nindent 2 }}
  {{- include "remuda.trial.workload" (list . "s3" 10001) | nindent 2 }}
      containers:
        - name: s3
          image: {{ quote $s3.image }}
          # A bucket is a directory.
          command:
            - sh
            - -c
            - mkdir -p /data/buckets/remuda && exec rclone serve s3 /data/buckets --addr '{{ include "remuda.any" . }}:9000'
          env:
            - name: S3_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ include "remuda.generated" . }}, key: s3-password}
            - {name: RCLONE_AUTH_KEY, value: '"remuda,$(S3_PASSWORD)"'}
            - {name: RCLONE_CONFIG, value: /dev/null}
            - {name: HOME, value: /tmp}
          ports:
            - {name: s3, containerPort: 9000}
          readinessProbe:
            tcpSocket: {port: s3}
            periodSeconds: 2
          resources: {{ toJson $s3.resources }}
          securityContext:
            {{- include "remuda.confined" . | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
{{- end }}
