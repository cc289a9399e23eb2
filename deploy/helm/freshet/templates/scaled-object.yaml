{{- if .Values.syncer.keda.enabled }}
{{- $syncer := .Values.syncer }}
{{- $name := include "freshet.name" . }}
{{- $component := include "freshet.componentOf" (list . "syncer") }}
{{- $monitoring := dict "endpoint" (printf "%s-nats-headless.%s.svc:8222" $name .Release.Namespace) "account" "FRESHET" "https" false }}
{{- if .Values.nats.external.url }}
{{- $monitoring = .Values.nats.external.monitoring }}
{{- end }}
{{- if lt (int $syncer.keda.maxReplicas) (int $syncer.replicas) }}
{{- fail "syncer.keda.maxReplicas is below syncer.replicas, which is the least; raise it" }}
{{- end }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "freshet.metadata" (list . $component) | nindent 2 }}
spec:
  scaleTargetRef: { name: {{ $name }}-{{ $component }} }
  {{- /* Never none: wake-ups and the status of rules are in no lane. */}}
  minReplicaCount: {{ max $syncer.replicas 1 }}
  maxReplicaCount: {{ $syncer.keda.maxReplicas }}
  {{- /* The scaler adds num_ack_pending to num_pending, so work that a syncer holds or has put off counts. */}}
  triggers:
    {{- range list "changed" "requested" "due" }}
    - type: nats-jetstream
      name: {{ . }}
      metadata:
        natsServerMonitoringEndpoint: {{ required "KEDA needs nats.external.monitoring.endpoint: the host:port of NATS's monitoring" $monitoring.endpoint | quote }}
        useHttps: {{ quote $monitoring.https }}
        account: {{ quote $monitoring.account }}
        stream: FRESHET_WORK
        consumer: syncer-{{ . }}
        lagThreshold: {{ int $syncer.keda.backlogPerReplica | quote }}
    {{- end }}
{{- end }}
