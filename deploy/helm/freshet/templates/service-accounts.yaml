{{- range include "freshet.components" . | splitList " " }}
{{- $identity := include "freshet.identity" . }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "freshet.metadata" (list $ $identity) | nindent 2 }}
  {{- with (get $.Values $identity).serviceAccountAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
{{- end }}
