{{- if not (and .Values.existingSecret .Values.postgres.existingSecret .Values.redis.existingSecret .Values.blobs.url) }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "remuda.generated" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "remuda.metadata" (list . "generated") | nindent 2 }}
  annotations:
    # The data outlives an uninstall, and is of no use without these.
    helm.sh/resource-policy: keep
data:
  {{- range list "REMUDA_SECRET" "postgres-password" "redis-password" "s3-password" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 48 | b64enc) | quote }}
  {{- end }}
{{- end }}
