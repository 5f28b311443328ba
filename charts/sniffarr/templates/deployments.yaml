{{- include "sniffarr.refusals" . }}
{{- range $pod := include "sniffarr.pods" . | fromJsonArray }}
{{- $_ := set $pod "root" $ }}
{{- $_ := set $pod "crawl" (include "sniffarr.crawl" $pod | fromJson) }}
{{- $_ := set $pod "sqlite" (and (has "api" .roles) (not $.Values.api.postgresql.enabled)) }}
{{- $litestream := and .sqlite $.Values.api.litestream.enabled }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "sniffarr.metadata" . }}
spec:
  replicas: {{ dig "replicas" 1 .values }}
  strategy:
    {{- /* A file, a directory of seeds and a host's port each have one owner at a time. */}}
    {{- if or .sqlite .crawl.probes .crawl.hostNetwork }}
    type: Recreate
    {{- else }}
    type: RollingUpdate
    {{- /* Left to the server's defaults, these would outlive an upgrade to Recreate, and make it fail. */}}
    rollingUpdate: { maxSurge: 25%, maxUnavailable: 25% }
    {{- end }}
  selector:
    matchLabels:
      {{- include "sniffarr.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (include "sniffarr.selector" . | fromYaml) .values.podLabels | toJson }}
      annotations: {{ merge (dict "checksum/tokens" (toJson $.Values.tokens | sha256sum)) .values.podAnnotations | toJson }}
    spec:
      automountServiceAccountToken: false
      {{- /* A Service named sniffarr-api would set SNIFFARR_API_PORT and more, among the program's own variables. */}}
      enableServiceLinks: false
      {{- if .crawl.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
      securityContext: {{ toJson $.Values.podSecurityContext }}
      nodeSelector: {{ toJson .values.nodeSelector }}
      tolerations: {{ toJson .values.tolerations }}
      affinity: {{ toJson .values.affinity }}
      {{- if $litestream }}
      initContainers:
        - name: restore
          args: [restore, -config, /etc/litestream/litestream.yml, -if-db-not-exists, -if-replica-exists, /data/sniffarr.db]
          {{- include "sniffarr.litestream" $ | nindent 10 }}
        {{- /* A native sidecar stops after sniffarr does, so the last commits are replicated too. */}}
        - name: litestream
          restartPolicy: Always
          args: [replicate, -config, /etc/litestream/litestream.yml]
          {{- include "sniffarr.litestream" $ | nindent 10 }}
      {{- end }}
      containers:
        {{- include "sniffarr.container" . | nindent 8 }}
        {{- range .roles }}
        {{- range index $.Values . "extraContainers" }}
        - {{ toJson . }}
        {{- end }}
        {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        {{- if .sqlite }}
        {{- include "sniffarr.volume" (dict "name" "data" "claim" (printf "%s-api-data" $.Release.Name) "persistence" $.Values.api.persistence) | nindent 8 }}
        {{- end }}
        {{- if .crawl.probes }}
        {{- include "sniffarr.volume" (dict "name" "seeds" "claim" (printf "%s-fetch-seeds" $.Release.Name) "persistence" $.Values.fetch.probe.persistence) | nindent 8 }}
        {{- end }}
        {{- if $litestream }}
        - { name: litestream, configMap: { name: {{ quote $.Values.api.litestream.existingConfigMap }} } }
        {{- end }}
        {{- $extra := list }}
        {{- range .roles }}
        {{- $extra = concat $extra (index $.Values . "extraVolumes" | default list) }}
        {{- end }}
        {{- range uniq $extra }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
