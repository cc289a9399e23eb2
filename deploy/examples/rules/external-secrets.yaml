# Gives ExternalSecrets webhooks and timed refreshes, by the backend's own key.
# The operator ignores the annotation with refreshPolicy: CreatedOnce, and with refreshInterval: 0 unless
# refreshPolicy is OnChange.
apiVersion: freshet.dev/v1
kind: RequeueRule
metadata:
  name: external-secrets
spec:
  resource: { apiVersion: external-secrets.io/v1, kind: ExternalSecret }
  annotation: force-sync
  idFields: ['spec.data[*].remoteRef.key', 'spec.dataFrom[*].extract.key']
