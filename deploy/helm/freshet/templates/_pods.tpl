{{/* The values under `pod`, with the component's own merged over them. */}}
{{- define "freshet.podValues" -}}
{{- $values := (first .).Values -}}
{{ mergeOverwrite (deepCopy $values.pod) ((get $values (include "freshet.identity" (last .))).pod | default dict) | toYaml }}
{{- end }}

{{/* Takes (list $ COMPONENT CONFIG). A change of the configuration replaces the pods. */}}
{{- define "freshet.podMetadata" -}}
{{- $component := initial . -}}
{{- $pod := include "freshet.podValues" $component | fromYaml -}}
{{- $annotations := $pod.annotations | default dict -}}
{{- with last . }}{{ $_ := set $annotations "checksum/config" (sha256sum .) }}{{ end -}}
labels:
  {{- merge (include "freshet.selector" $component | fromYaml) ($pod.labels | default dict) | toYaml | nindent 2 }}
{{- with $annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "freshet.podSpec" -}}
{{- $pod := include "freshet.podValues" . | fromYaml -}}
serviceAccountName: {{ include "freshet.name" (first .) }}-{{ include "freshet.identity" (last .) }}
automountServiceAccountToken: {{ has (last .) (list "watcher" "syncer" "all") }}
{{- /* The links' variables would begin with FRESHET_, as the settings do. */}}
enableServiceLinks: false
{{- range $field, $value := omit $pod "labels" "annotations" "spread" }}
{{- with $value }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
topologySpreadConstraints:
  {{- range $key, $otherwise := dict "kubernetes.io/hostname" $pod.spread "topology.kubernetes.io/zone" "ScheduleAnyway" }}
  - topologyKey: {{ $key }}
    maxSkew: 1
    whenUnsatisfiable: {{ $otherwise }}
    nodeTaintsPolicy: Honor
    labelSelector:
      matchLabels:
        {{- include "freshet.selector" $ | nindent 8 }}
  {{- end }}
{{- end }}

{{- define "freshet.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* Takes the values under `storage`. Nothing here may vary between releases of the chart: it cannot be updated. */}}
{{- define "freshet.dataClaim" -}}
volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: { name: data }
    spec:
      accessModes: [ReadWriteOnce]
      {{- with .className }}
      storageClassName: {{ quote . }}
      {{- end }}
      resources:
        requests: { storage: {{ .size }} }
{{- end }}

{{/* Takes (list $ KEY). */}}
{{- define "freshet.credential" -}}
{ secretKeyRef: { name: {{ include "freshet.credentialsName" (first .) | quote }}, key: {{ last . }} } }
{{- end }}
