{{- range include "freshet.components" . | splitList " " }}
{{- $own := get $.Values (include "freshet.identity" .) }}
{{- if or (gt (int $own.replicas) 1) ($own.keda).enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "freshet.metadata" (list $ .) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "freshet.selector" (list $ .) | nindent 6 }}
{{- end }}
{{- end }}
