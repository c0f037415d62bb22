{{- if .Values.ingress.enabled }}
{{- $url := required "the Ingress needs publicUrl: gateways refuse every other Host" .Values.publicUrl | urlParse }}
{{- $annotations := deepCopy .Values.ingress.annotations }}
{{- if .Values.gateway.tlsSecret }}
{{- $annotations = merge $annotations (dict "nginx.ingress.kubernetes.io/backend-protocol" "HTTPS") }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "remuda.metadata" (list . "gateway") | nindent 2 }}
  annotations: {{ toJson $annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if eq $url.scheme "https" }}
  tls:
    - hosts: [{{ lower $url.hostname | quote }}]
      {{- with .Values.ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  {{- end }}
  rules:
    - host: {{ lower $url.hostname | quote }}
      http:
        paths:
          # The gateway takes the prefix off by itself.
          - path: {{ trimSuffix "/" $url.path | default "/" | quote }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "remuda.name" . }}-gateway
                port: {name: public}
{{- end }}
