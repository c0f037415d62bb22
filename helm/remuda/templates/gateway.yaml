{{- $this := list . "gateway" }}
{{- $gateway := .Values.gateway }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "remuda.metadata" $this | nindent 2 }}
spec:
  {{- include "remuda.rollout" $this | nindent 2 }}
  template:
    metadata:
      {{- include "remuda.podMetadata" $this | nindent 6 }}
    spec:
      {{- include "remuda.pod" (list . 10001) | nindent 6 }}
      {{- include "remuda.placement" $this | nindent 6 }}
      # The pause below, the drain, and the calls that are still under way.
      terminationGracePeriodSeconds: {{ add $gateway.drainSeconds 25 }}
      initContainers:
        - {{- include "remuda.waitForSchema" . | nindent 10 }}
      containers:
        - name: gateway
          {{- include "remuda.image" . | nindent 10 }}
          args: [gateway]
          env:
            {{- include "remuda.env" (list . "database" "node" "gateway" "given" "givenGateway") | nindent 12 }}
          ports:
            - {name: public, containerPort: 7420}
            - {name: ops, containerPort: 7421}
          {{- include "remuda.probes" . | nindent 10 }}
          lifecycle:
            # Proxies learn that a pod is going only a moment after it is told.
            preStop:
              sleep: {seconds: 5}
          resources: {{ toJson $gateway.resources }}
          securityContext:
            {{- include "remuda.confined" . | nindent 12 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if $gateway.tlsSecret }}
            - {name: tls, mountPath: /etc/remuda/tls, readOnly: true}
            {{- end }}
            {{- range concat .Values.volumeMounts $gateway.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- with $gateway.tlsSecret }}
        - {name: tls, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- range concat .Values.volumes $gateway.volumes }}
        - {{ toJson . }}
        {{- end }}
