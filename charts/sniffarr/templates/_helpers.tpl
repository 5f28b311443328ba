{{/*
A "pod" here is a dict of: root (the chart's context), name, component (its label), roles (the components that
its process runs) and values (the block that sizes and places it). The two modes differ only in their pods.
*/}}

{{/* The pods without their root, as JSON. */}}
{{- define "sniffarr.pods" -}}
{{- $roles := list }}
{{- $pods := list }}
{{- range list "api" "ui" "sniff" "fetch" "snatch" }}
  {{- $values := index $.Values . }}
  {{- if $values.enabled }}
    {{- $roles = append $roles . }}
    {{- $pods = append $pods (dict "name" (printf "%s-%s" $.Release.Name .) "component" . "roles" (list .) "values" $values) }}
  {{- end }}
{{- end }}
{{- if .Values.single.enabled }}
  {{- $pods = list (dict "name" .Release.Name "component" "single" "roles" $roles "values" .Values.single) }}
{{- end }}
{{- toJson $pods }}
{{- end }}

{{- define "sniffarr.releaseLabels" -}}
app.kubernetes.io/name: sniffarr
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "sniffarr.selector" -}}
{{ include "sniffarr.releaseLabels" .root }}
app.kubernetes.io/component: {{ .component }}
{{- end }}

{{/* Takes root, name and, if any, annotations. */}}
{{- define "sniffarr.metadata" -}}
metadata:
  name: {{ .name | quote }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels:
    {{- include "sniffarr.releaseLabels" .root | nindent 4 }}
    app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
    app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- end }}

{{/* A value as text. toString would write a million as 1e+06. */}}
{{- define "sniffarr.text" -}}
{{ kindIs "string" . | ternary . (toJson .) }}
{{- end }}

{{/* The union of the roles' `env` or `flags`, as JSON. Takes pod and key. */}}
{{- define "sniffarr.union" -}}
{{- $union := dict }}
{{- $setBy := dict }}
{{- range $role := .pod.roles }}
  {{- range $name, $value := index $.pod.root.Values $role $.key }}
    {{- if and (hasKey $union $name) (ne (include "sniffarr.text" $value) (include "sniffarr.text" (get $union $name))) }}
      {{- fail (printf "%s.%s.%s and %s.%s.%s differ, and single.enabled runs both in one process" (get $setBy $name) $.key $name $role $.key $name) }}
    {{- end }}
    {{- $_ := set $union $name $value }}
    {{- $_ := set $setBy $name $role }}
  {{- end }}
{{- end }}
{{- toJson $union }}
{{- end }}

{{/* Not empty when the UI listens on loopback. */}}
{{- define "sniffarr.uiOnLoopback" -}}
{{ regexFind "^(127\\.[0-9.]+|localhost|\\[::1\\]):" (lower .Values.ui.addr) }}
{{- end }}

{{- define "sniffarr.uiPort" -}}
{{ splitList ":" .Values.ui.addr | last }}
{{- end }}

{{/* Takes name, claim (the name of the one that the chart creates) and persistence. */}}
{{- define "sniffarr.volume" -}}
- name: {{ .name }}
  {{- if eq .persistence.type "claim" }}
  persistentVolumeClaim: { claimName: {{ .persistence.existingClaim | default .claim | quote }} }
  {{- else if eq .persistence.type "hostPath" }}
  hostPath: { path: {{ .persistence.hostPath | quote }}, type: Directory }
  {{- else }}
  emptyDir: {}
  {{- end }}
{{- end }}
