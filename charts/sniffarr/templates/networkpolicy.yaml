{{- if and .Values.api.enabled .Values.api.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "sniffarr.metadata" (dict "root" . "name" (printf "%s-api" .Release.Name)) }}
spec:
  podSelector:
    matchLabels:
      {{- include "sniffarr.selector" (dict "root" . "component" (.Values.single.enabled | ternary "single" "api")) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - { protocol: TCP, port: 8080 }
      from:
        - podSelector:
            matchLabels:
              {{- include "sniffarr.releaseLabels" . | nindent 14 }}
        {{- range .Values.api.networkPolicy.from }}
        - {{ toJson . }}
        {{- end }}
    {{- /* A policy closes whatever it does not name. */}}
    - ports:
        - { protocol: TCP, port: 1, endPort: 8079 }
        - { protocol: TCP, port: 8081, endPort: 65535 }
        - { protocol: UDP }
{{- end }}
