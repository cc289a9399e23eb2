{{- /* `all` takes the syncer's values. This refuses what is set only for the other two, which would be lost. */}}
{{- if eq .Values.topology "single" }}
{{- $syncer := .Values.syncer }}
{{- $message := "topology: single runs one process with the syncer's values, so %[1]s.%[2]s would be lost. Give syncer.%[2]s the same entries, or remove it" }}
{{- range $service := list "watcher" "scheduler" }}
  {{- $own := get $.Values $service | default dict }}
  {{- range $field, $entries := pick $own "env" "volumes" "volumeMounts" }}
    {{- range $entries }}
      {{- if not (has . (get $syncer $field | default list)) }}{{ fail (printf $message $service $field) }}{{ end }}
    {{- end }}
  {{- end }}
  {{- range $field, $entries := pick $own "pod" "serviceAccountAnnotations" }}
    {{- $kept := get $syncer $field | default dict }}
    {{- if not (deepEqual $kept (mergeOverwrite (deepCopy $kept) $entries)) }}{{ fail (printf $message $service $field) }}{{ end }}
  {{- end }}
{{- end }}
{{- end }}
