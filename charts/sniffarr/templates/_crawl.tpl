{{/*
What a pod's sniff and fetch roles come to, as JSON: switches, flags, hostNetwork, probes, ports by name, and the
service that exposes them.
*/}}
{{- define "sniffarr.crawl" -}}
{{- $values := .root.Values }}
{{- $flags := include "sniffarr.union" (dict "pod" . "key" "flags") | fromJson }}
{{- $crawl := dict "flags" $flags "ports" dict }}

{{- range $role := .roles }}
  {{- if has $role (list "sniff" "fetch") }}
    {{- $own := index $values $role }}
    {{- if $own.hostNetwork }}{{ $_ := set $crawl "hostNetwork" true }}{{ end }}
    {{- if $own.upnp }}{{ $_ := set $crawl "upnp" true }}{{ end }}
    {{- if $own.discover }}{{ $_ := set $crawl "sniff" true }}{{ end }}
    {{- if or $own.fetch (eq $role "fetch") }}{{ $_ := set $crawl "fetch" true }}{{ end }}
    {{- if $own.service.enabled }}
      {{- $_ := set $crawl "service" $own.service }}
      {{- with $own.service.nodePort }}
        {{- if and (hasKey $flags "port") (ne (int $flags.port) (int .)) }}
          {{- fail (printf "flags.port must be unset or equal to %s.service.nodePort" $role) }}
        {{- end }}
        {{- $_ := set $flags "port" . }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{- if and (has "fetch" .roles) $values.fetch.probe.enabled }}
  {{- $probe := $values.fetch.probe }}
  {{- $_ := set $crawl "probes" true }}
  {{- $_ := merge $flags (dict "probe-dir" "/seeds" "probers" $probe.probers "probe-timeout" $probe.timeout "seed-max-size" $probe.maxSize "seed-max-age" $probe.maxAge) }}
{{- end }}

{{- $port := dig "port" 42069 $flags | int }}
{{- if and $port (or $crawl.sniff $crawl.fetch) }}
  {{- $_ := set $crawl.ports "dht" $port }}
  {{- if $crawl.probes }}
    {{- if eq $port 65535 }}{{ fail "flags.port must be under 65535 with fetch.probe.enabled, which takes the next port" }}{{ end }}
    {{- $_ := set $crawl.ports "peer" (add1 $port) }}
  {{- end }}
{{- else if $crawl.service }}
  {{- fail "flags.port 0 takes any free port, which no Service can expose" }}
{{- end }}
{{- toJson $crawl }}
{{- end }}
