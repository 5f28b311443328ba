{{/* Values that cannot work together. Those that show only in a pod's merged flags or env are refused there. */}}
{{- define "sniffarr.refusals" -}}
{{- with .Values }}

{{- if and .api.litestream.enabled (not .api.litestream.existingConfigMap) }}
  {{- fail "api.litestream.enabled needs api.litestream.existingConfigMap" }}
{{- end }}
{{- if .api.postgresql.enabled }}
  {{- if not .api.postgresql.existingSecret }}
    {{- fail "api.postgresql.enabled needs api.postgresql.existingSecret" }}
  {{- end }}
  {{- if .api.litestream.enabled }}
    {{- fail "api.litestream replicates SQLite, so it cannot go with api.postgresql" }}
  {{- end }}
{{- else if gt (int .api.replicas) 1 }}
  {{- fail "api.replicas over 1 needs api.postgresql: a SQLite database has one owner" }}
{{- end }}
{{- range $name, $persistence := dict "api" .api.persistence "fetch.probe" .fetch.probe.persistence }}
  {{- if ne (eq .type "hostPath") (not (empty .hostPath)) }}
    {{- fail (printf "%s.persistence.hostPath and type: hostPath go together" $name) }}
  {{- end }}
  {{- if and .existingClaim (ne .type "claim") }}
    {{- fail (printf "%s.persistence.existingClaim needs type: claim" $name) }}
  {{- end }}
{{- end }}

{{- if and .sniff.enabled (not (or .sniff.discover .sniff.fetch)) }}
  {{- fail "sniff.enabled needs sniff.discover or sniff.fetch" }}
{{- end }}
{{- if and .fetch.probe.enabled (or (not .fetch.enabled) (ne (int .fetch.replicas) 1)) }}
  {{- fail "fetch.probe.enabled needs fetch.enabled and fetch.replicas 1: the directory of seeds has one owner" }}
{{- end }}
{{- range $role, $own := pick . "sniff" "fetch" }}
  {{- range list "api" "ui" "sniff" "fetch" "snatch" "upnp" "probe-dir" "probers" "probe-timeout" "seed-max-size" "seed-max-age" }}
    {{- if hasKey $own.flags . }}
      {{- fail (printf "%s.flags.%s is set by the chart, from a value of its own" $role .) }}
    {{- end }}
  {{- end }}
  {{- if and .service.nodePort (eq .service.type "ClusterIP") }}
    {{- fail (printf "%s.service.nodePort cannot go with type: ClusterIP" $role) }}
  {{- end }}
{{- end }}
{{- range $env := list .env .api.env .ui.env .sniff.env .fetch.env .snatch.env }}
  {{- range $name, $value := dict "SNIFFARR_URL" "the component's url" "SNIFFARR_DB" "api.persistence or api.postgresql" "SNIFFARR_ADDR" "api.service" "SNIFFARR_UI_ADDR" "ui.addr" }}
    {{- if hasKey $env $name }}
      {{- fail (printf "%s cannot be set in env: use %s" $name $value) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- if and .ui.enabled (include "sniffarr.uiOnLoopback" $) }}
  {{- $proxies := list }}
  {{- range .ui.extraContainers }}
    {{- range .ports }}{{ $proxies = concat $proxies (list .name (toString .containerPort)) }}{{ end }}
  {{- end }}
  {{- if not (has (toString .ui.service.targetPort) $proxies) }}
    {{- fail "with ui.addr on loopback, ui.service.targetPort must name a port of ui.extraContainers" }}
  {{- end }}
{{- end }}

{{- if .single.enabled }}
  {{- if or (ne (int .single.replicas) 1) (ne (int .api.replicas) 1) }}
    {{- fail "single.replicas and api.replicas must be 1 with single.enabled: one process owns the database and the DHT node" }}
  {{- end }}
  {{- if not .api.enabled }}
    {{- fail "single.enabled needs api.enabled" }}
  {{- end }}
  {{- range $role, $own := pick . "ui" "sniff" "fetch" "snatch" }}
    {{- if .url }}
      {{- fail (printf "%s.url cannot go with single.enabled, whose components reach the API in-process" $role) }}
    {{- end }}
  {{- end }}
  {{- if and .sniff.enabled .sniff.service.enabled .fetch.enabled .fetch.service.enabled }}
    {{- fail "single.enabled has one DHT node: enable sniff.service or fetch.service, not both" }}
  {{- end }}
  {{- if and .ui.enabled (eq (include "sniffarr.uiPort" $) "8080") }}
    {{- fail "ui.addr cannot take port 8080 with single.enabled: the API has it" }}
  {{- end }}
{{- end }}

{{- end }}
{{- end }}
