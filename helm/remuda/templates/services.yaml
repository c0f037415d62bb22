{{- $service := .Values.gateway.service }}
apiVersion: v1
kind: Service
metadata:
  {{- include "remuda.metadata" (list . "gateway") | nindent 2 }}
  annotations: {{ toJson $service.annotations }}
spec:
  type: {{ $service.type }}
  selector:
    {{- include "remuda.selector" (list . "gateway") | nindent 4 }}
  ports:
    - name: public
      port: {{ int $service.port }}
      targetPort: public
      appProtocol: {{ if .Values.gateway.tlsSecret }}https{{ else }}http{{ end }}
{{- /* These are only for finding metrics: nodes find each other in Postgres. Being apart from the Service above, they
stay private when that is a LoadBalancer. */}}
{{- range $role, $port := dict "gateway" 7421 "host" 7431 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "remuda.metadata" (list $ (printf "%s-ops" $role)) | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "remuda.selector" (list $ $role) | nindent 4 }}
  ports:
    - {name: ops, port: {{ $port }}, targetPort: ops}
{{- end }}
