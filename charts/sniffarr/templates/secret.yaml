{{- if values .Values.tokens | compact }}
apiVersion: v1
kind: Secret
{{ include "sniffarr.metadata" (dict "root" . "name" (printf "%s-tokens" .Release.Name)) }}
data:
  {{- range $token, $value := .Values.tokens }}
  {{- if $value }}
  SNIFFARR_{{ upper $token }}_TOKEN: {{ b64enc $value | quote }}
  {{- end }}
  {{- end }}
{{- end }}
