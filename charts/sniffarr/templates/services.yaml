{{- range $pod := include "sniffarr.pods" . | fromJsonArray }}
{{- $_ := set $pod "root" $ }}

{{- range $role := .roles }}
{{- if has $role (list "api" "ui") }}
{{- $service := index $.Values $role "service" }}
---
apiVersion: v1
kind: Service
{{ include "sniffarr.metadata" (dict "root" $ "name" (printf "%s-%s" $.Release.Name $role) "annotations" $service.annotations) }}
spec:
  type: {{ $service.type }}
  selector:
    {{- include "sniffarr.selector" $pod | nindent 4 }}
  ports:
    - { name: {{ $role }}, port: {{ $service.port }}, targetPort: {{ $service.targetPort | default $role }} }
{{- end }}
{{- end }}

{{- $crawl := include "sniffarr.crawl" . | fromJson }}
{{- with $service := $crawl.service }}
---
apiVersion: v1
kind: Service
{{ include "sniffarr.metadata" (dict "root" $ "name" ($.Values.single.enabled | ternary (printf "%s-dht" $.Release.Name) $pod.name) "annotations" .annotations) }}
spec:
  type: {{ .type }}
  {{- if ne .type "ClusterIP" }}
  {{- /* An announce names its peer by the datagram's source, which forwarding between nodes would replace. */}}
  externalTrafficPolicy: Local
  {{- end }}
  selector:
    {{- include "sniffarr.selector" $pod | nindent 4 }}
  ports:
    {{- range $name, $port := $crawl.ports }}
    {{- range list "tcp" "udp" }}
    - name: {{ $name }}-{{ . }}
      protocol: {{ upper . }}
      port: {{ $port }}
      targetPort: {{ $name }}-{{ . }}
      {{- if $service.nodePort }}
      nodePort: {{ $port }}
      {{- end }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
