{{/* What all names begin with. It leaves room for the longest suffix in a StatefulSet's 52 characters. */}}
{{- define "freshet.name" -}}
{{- $name := .Release.Name | replace "." "-" -}}
{{- ternary $name (print $name "-freshet") (contains "freshet" $name) | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{/* For objects outside the release's namespace, where a release of the same name may have its own. */}}
{{- define "freshet.globalName" -}}
{{ include "freshet.name" . }}:{{ .Release.Namespace }}
{{- end }}

{{- define "freshet.credentialsName" -}}
{{ .Values.credentials.existingSecret | default (print (include "freshet.name" .) "-credentials") }}
{{- end }}

{{/* The commands that have a Deployment, separated by spaces. */}}
{{- define "freshet.services" -}}
{{ if eq .Values.topology "single" }}all{{ else }}watcher scheduler syncer{{ end }}
{{- if .Values.gateway.enabled }} gateway{{ end }}
{{- end }}

{{/* Takes (list $ SERVICE), and gives the component that runs the watcher, the scheduler or the syncer. */}}
{{- define "freshet.componentOf" -}}
{{ if eq (first .).Values.topology "single" }}all{{ else }}{{ last . }}{{ end }}
{{- end }}

{{/*
Takes a component, and gives the one whose values and ServiceAccount it has. `all` has the syncer's, because Vault's
roles and the clouds' trust policies name that account, and must go on working after a change of topology.
*/}}
{{- define "freshet.identity" -}}
{{ if eq . "all" }}syncer{{ else }}{{ . }}{{ end }}
{{- end }}

{{/* Those, and the servers that the chart runs. */}}
{{- define "freshet.components" -}}
{{ include "freshet.services" . }}
{{- if not .Values.nats.external.url }} nats{{ end }}
{{- if not .Values.redis.external.url }} redis{{ end }}
{{- end }}

{{/* Takes (list $ COMPONENT), as do most templates here. The component may be "". */}}
{{- define "freshet.selector" -}}
app.kubernetes.io/name: freshet
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "freshet.labels" -}}
{{- $root := first . -}}
{{ include "freshet.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{- define "freshet.metadata" -}}
{{- $root := first . -}}
name: {{ include "freshet.name" $root }}{{ with last . }}-{{ . }}{{ end }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "freshet.labels" . | nindent 2 }}
{{- end }}

{{/* The host of each NATS server, separated by spaces. */}}
{{- define "freshet.natsHosts" -}}
{{- $name := include "freshet.name" . -}}
{{- range $ordinal := until (int .Values.nats.replicas) -}}
{{ if $ordinal }} {{ end }}{{ $name }}-nats-{{ $ordinal }}.{{ $name }}-nats-headless.{{ $.Release.Namespace }}.svc
{{- end }}
{{- end }}

{{/* The host of each Redis, separated by spaces. */}}
{{- define "freshet.redisHosts" -}}
{{- range $ordinal := until (int .Values.redis.replicas) -}}
{{ if $ordinal }} {{ end }}{{ include "freshet.name" $ }}-redis-{{ $ordinal }}.{{ $.Release.Namespace }}.svc
{{- end }}
{{- end }}
