{{- /* Only for what comes in: the backends, the API server and the keys that sign webhooks may be anywhere. */}}
{{- define "freshet.peer" -}}
podSelector:
  matchLabels:
    {{- include "freshet.selector" . | nindent 4 }}
{{- end }}

{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- range $component := include "freshet.components" . | splitList " " }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "freshet.metadata" (list $ $component) | nindent 2 }}
spec:
  {{- include "freshet.peer" (list $ $component) | nindent 2 }}
  policyTypes: [Ingress]
  ingress:
    {{- if eq $component "nats" }}
    - ports: [{ port: 4222 }]
      from:
        {{- range include "freshet.services" $ | splitList " " }}
        - {{ include "freshet.peer" (list $ .) | indent 10 | trim }}
        {{- end }}
        {{- with $policy.natsFrom }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    - ports: [{ port: 6222 }]
      from:
        - {{ include "freshet.peer" (list $ "nats") | indent 10 | trim }}
    {{- if $.Values.syncer.keda.enabled }}
    - ports: [{ port: 8222 }]
      from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: {{ quote $.Values.syncer.keda.namespace }} }
    {{- end }}
    {{- else if eq $component "redis" }}
    - ports: [{ port: 6379 }, { port: 26379 }]
      from:
        {{- range list (include "freshet.componentOf" (list $ "scheduler")) "redis" }}
        - {{ include "freshet.peer" (list $ .) | indent 10 | trim }}
        {{- end }}
    {{- else }}
    - ports: [{ port: 8080 }]
      {{- with ternary $policy.gatewayFrom $policy.metricsFrom (eq $component "gateway") }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
{{- end }}
{{- end }}
