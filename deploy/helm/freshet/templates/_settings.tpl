{{/*
A service's settings, by their names without FRESHET_. Each has a `value`, a `valueFrom`, or a `file`: the key of a
Secret, which is mounted so that a renewal reaches the running service. Those that are empty are left out.
*/}}
{{- define "freshet.settings" -}}
{{- $root := first . -}}
{{- $service := last . -}}
{{- $values := $root.Values -}}
LOG_LEVEL: { value: {{ $values.logLevel }} }
{{ include "freshet.natsSettings" . }}
{{- if has $service (list "watcher" "syncer" "all") }}
NAMESPACES: { value: {{ join "," $values.namespaces | quote }} }
CLUSTER_KINDS: { value: {{ quote $values.clusterKinds }} }
{{- end }}
{{- if has $service (list "scheduler" "all") }}
{{ include "freshet.redisSettings" $root }}
{{- end }}
{{- if has $service (list "syncer" "all") }}
CONCURRENCY: { value: {{ quote $values.syncer.concurrency }} }
BACKEND_ALLOW_CIDRS: { value: {{ join "," $values.syncer.backendAllowCidrs | quote }} }
BACKEND_PROXY: {{ with $values.syncer.backendProxy.urlFrom }}{{ include "freshet.fromSecret" . }}{{ else }}{ value: {{ quote $values.syncer.backendProxy.url }} }{{ end }}
BACKEND_NO_PROXY: { value: {{ join "," $values.syncer.backendProxy.noProxy | quote }} }
{{- end }}
{{- if eq $service "gateway" }}
GATEWAY_TOKEN: { valueFrom: {{ include "freshet.credential" (list $root "gateway-token") }} }
{{- with $values.gateway.tokenName }}
GATEWAY_TOKEN_NAME: { value: {{ quote . }} }
{{- end }}
GATEWAY_TOKENS: {{ include "freshet.fromSecret" $values.gateway.limitedTokens }}
{{- end }}
{{- end }}

{{- define "freshet.natsSettings" -}}
{{- $root := first . -}}
{{- $nats := $root.Values.nats -}}
{{- if $nats.external.url -}}
NATS_URL: { value: {{ quote $nats.external.url }} }
NATS_REPLICAS: { value: {{ quote $nats.external.streamReplicas }} }
NATS_USER: { value: {{ quote $nats.external.user }} }
NATS_PASSWORD: {{ include "freshet.fromSecret" $nats.external.password }}
NATS_TOKEN: {{ include "freshet.fromSecret" $nats.external.token }}
{{- range list "creds" "ca" "cert" "key" }}
NATS_{{ upper . }}_FILE: { file: {{ get $nats.external . | toJson }} }
{{- end }}
{{- else -}}
{{- $user := ternary "producer" "freshet" (eq (last .) "gateway") -}}
NATS_URL: { value: "nats://{{ include "freshet.natsHosts" $root | replace " " ":4222,nats://" }}:4222" }
NATS_REPLICAS: { value: "{{ min $nats.replicas 3 }}" }
NATS_USER: { value: {{ $user }} }
NATS_PASSWORD: { valueFrom: {{ include "freshet.credential" (list $root (printf "nats-%s-password" $user)) }} }
{{- end }}
{{- end }}

{{- define "freshet.redisSettings" -}}
{{- $redis := .Values.redis -}}
{{- if $redis.external.url -}}
REDIS_URL: { value: {{ quote $redis.external.url }} }
REDIS_USER: { value: {{ quote $redis.external.user }} }
REDIS_PASSWORD: {{ include "freshet.fromSecret" $redis.external.password }}
REDIS_SENTINEL_MASTER: { value: {{ quote $redis.external.sentinelMaster }} }
REDIS_SENTINEL_PASSWORD: {{ include "freshet.fromSecret" $redis.external.sentinelPassword }}
{{- range list "ca" "cert" "key" }}
REDIS_{{ upper . }}_FILE: { file: {{ get $redis.external . | toJson }} }
{{- end }}
{{- else -}}
{{- $password := include "freshet.credential" (list . "redis-password") -}}
REDIS_PASSWORD: { valueFrom: {{ $password }} }
{{- if eq (int $redis.replicas) 1 }}
REDIS_URL: { value: "redis://{{ include "freshet.redisHosts" . }}:6379" }
{{- else }}
REDIS_URL: { value: "redis://{{ include "freshet.redisHosts" . | replace " " ":26379," }}:26379" }
REDIS_SENTINEL_MASTER: { value: freshet }
REDIS_SENTINEL_PASSWORD: { valueFrom: {{ $password }} }
{{- end }}
{{- end }}
{{- end }}

{{- define "freshet.fromSecret" -}}
{ {{ with . }}valueFrom: { secretKeyRef: {{ toJson . }} }{{ end }} }
{{- end }}

{{/* Takes a quantity of memory, and gives three quarters of it in MiB. The rest is for code, stacks and buffers. */}}
{{- define "freshet.heapMiB" -}}
{{- $quantity := toString . -}}
{{- $unit := regexFind "[kKMGT]i?$" $quantity -}}
{{- $bytes := dict "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{ divf (mulf (trimSuffix $unit $quantity) (get $bytes $unit | default 1) 0.75) 1048576 | floor | int64 }}
{{- end }}

{{/* A service's `env`, `volumes` and `volumeMounts`. An entry of the user's own `env` replaces the chart's. */}}
{{- define "freshet.environment" -}}
{{- $own := get (first .).Values (include "freshet.identity" (last .)) -}}
{{- $folder := "/etc/freshet" -}}
{{- $replaced := list -}}
{{- range $own.env }}{{ $replaced = append $replaced .name }}{{ end -}}
{{- $env := list -}}
{{- $files := list -}}
{{- range $suffix, $setting := include "freshet.settings" . | fromYaml -}}
  {{- $name := print "FRESHET_" $suffix -}}
  {{- if has $name $replaced -}}
  {{- else if $setting.file -}}
    {{- $path := $suffix | trimSuffix "_FILE" | lower | replace "_" "-" -}}
    {{- $items := list (dict "key" $setting.file.key "path" $path) -}}
    {{- $files = append $files (dict "secret" (dict "name" $setting.file.name "items" $items)) -}}
    {{- $env = append $env (dict "name" $name "value" (print $folder "/" $path)) -}}
  {{- else if or $setting.value $setting.valueFrom -}}
    {{- $env = append $env (set $setting "name" $name) -}}
  {{- end -}}
{{- end -}}
{{- /* By itself, Node would stop its heap at about half of the container's limit. */ -}}
{{- $heap := include "freshet.heapMiB" ((($own.resources).limits).memory | default 0) -}}
{{- if and (ne $heap "0") (not (has "NODE_OPTIONS" $replaced)) -}}
  {{- $env = append $env (dict "name" "NODE_OPTIONS" "value" (print "--max-old-space-size=" $heap)) -}}
{{- end -}}
{{- $volumes := $own.volumes | default list -}}
{{- $mounts := $own.volumeMounts | default list -}}
{{- if $files -}}
  {{- $volumes = append $volumes (dict "name" "connections" "projected" (dict "sources" $files)) -}}
  {{- $mounts = append $mounts (dict "name" "connections" "mountPath" $folder "readOnly" true) -}}
{{- end -}}
{{ dict "env" (concat $env ($own.env | default list)) "volumes" $volumes "volumeMounts" $mounts | toYaml }}
{{- end }}
