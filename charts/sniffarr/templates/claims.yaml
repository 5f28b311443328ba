{{- $claims := dict }}
{{- if and .Values.api.enabled (not .Values.api.postgresql.enabled) }}
{{- $_ := set $claims "api-data" .Values.api.persistence }}
{{- end }}
{{- if and .Values.fetch.enabled .Values.fetch.probe.enabled }}
{{- $_ := set $claims "fetch-seeds" .Values.fetch.probe.persistence }}
{{- end }}
{{- range $name, $persistence := $claims }}
{{- if and (eq .type "claim") (not .existingClaim) }}
{{- /* Seeds can be fetched again; the index cannot. */}}
{{- $annotations := eq $name "api-data" | ternary (dict "helm.sh/resource-policy" "keep") dict }}
---
apiVersion: v1
kind: PersistentVolumeClaim
{{ include "sniffarr.metadata" (dict "root" $ "name" (printf "%s-%s" $.Release.Name $name) "annotations" $annotations) }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ quote .size }} }
{{- end }}
{{- end }}
