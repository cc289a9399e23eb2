{{- $repository := required "Set image.repository: no image is published. Build deploy/Dockerfile, push it, and pass --set image.repository=REGISTRY/freshet" .Values.image.repository }}
{{- $image := printf "%s:%v" $repository (.Values.image.tag | default .Chart.AppVersion) }}
{{- with .Values.image.digest }}{{ $image = print $image "@" . }}{{ end }}
{{- range $service := include "freshet.services" . | splitList " " }}
{{- $component := list $ $service }}
{{- $own := get $.Values (include "freshet.identity" $service) }}
{{- $environment := include "freshet.environment" $component | fromYaml }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "freshet.metadata" $component | nindent 2 }}
spec:
  {{- if not ($own.keda).enabled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "freshet.selector" $component | nindent 6 }}
  template:
    metadata:
      {{- include "freshet.podMetadata" (append $component "") | nindent 6 }}
    spec:
      {{- include "freshet.podSpec" $component | nindent 6 }}
      containers:
        - name: {{ $service }}
          image: {{ quote $image }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [{{ $service }}]
          env:
            {{- toYaml $environment.env | nindent 12 }}
          ports:
            - { name: http, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            {{- toYaml $own.resources | nindent 12 }}
          {{- include "freshet.containerSecurity" $ | nindent 10 }}
          {{- with $environment.volumeMounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with $environment.volumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
{{- if .Values.gateway.enabled }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "freshet.metadata" (list . "gateway") | nindent 2 }}
spec:
  selector:
    {{- include "freshet.selector" (list . "gateway") | nindent 4 }}
  ports:
    - { name: http, port: 8080, targetPort: http }
{{- end }}
