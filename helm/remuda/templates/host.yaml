{{- $this := list . "host" }}
{{- $host := .Values.host }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "remuda.metadata" $this | nindent 2 }}
  annotations: {{ toJson $host.serviceAccountAnnotations }}
automountServiceAccountToken: false
---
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
      serviceAccountName: {{ include "remuda.name" . }}-host
      {{- if $host.userNamespace }}
      hostUsers: false
      {{- end }}
      terminationGracePeriodSeconds: {{ add $host.drainSeconds 15 }}
      initContainers:
        - {{- include "remuda.waitForSchema" . | nindent 10 }}
      containers:
        - name: host
          {{- include "remuda.image" . | nindent 10 }}
          args: [host]
          env:
            {{- include "remuda.env" (list . "database" "node" "host" "given" "givenHost") | nindent 12 }}
          {{- with list .Values.blobs.existingSecret .Values.model.existingSecret | compact | uniq }}
          envFrom:
            {{- range . }}
            - secretRef: {name: {{ quote . }}}
            {{- end }}
          {{- end }}
          ports:
            - {name: grpc, containerPort: 7430}
            - {name: ops, containerPort: 7431}
          {{- include "remuda.probes" . | nindent 10 }}
          resources: {{ toJson $host.resources }}
          securityContext:
            {{- include "remuda.confined" . | nindent 12 }}
            {{- if $host.userNamespace }}
            procMount: Unmasked
            {{- end }}
            {{- range $field, $value := pick $host "seccompProfile" "appArmorProfile" "seLinuxOptions" }}
            {{- with $value }}
            {{ $field }}: {{ toJson . }}
            {{- end }}
            {{- end }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/remuda}
            - {name: tmp, mountPath: /tmp}
            {{- range concat .Values.volumeMounts $host.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {{ merge (dict "name" "data") ($host.dataVolume | default (dict "emptyDir" dict)) | toJson }}
        - {name: tmp, emptyDir: {}}
        {{- range concat .Values.volumes $host.volumes }}
        - {{ toJson . }}
        {{- end }}
