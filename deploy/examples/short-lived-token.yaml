# A JWT that lasts 30 seconds. Freshet reads the expiry from the token itself and replaces it after 20, so no
# interval is needed. Each new token is rendered into a header, and restarts the Deployment that uses it.
apiVersion: v1
kind: Namespace
metadata:
  name: billing
---
apiVersion: v1
kind: Secret
metadata:
  name: vault-approle
  namespace: billing
stringData:
  secret-id: YOUR-SECRET-ID
---
apiVersion: freshet.dev/v1
kind: SecretBackend
metadata:
  name: vault
  namespace: billing
spec:
  vault:
    server: https://vault.example:8200
    auth:
      appRole:
        roleId: billing
        secretRef: { name: vault-approle, key: secret-id }
---
apiVersion: freshet.dev/v1
kind: SecretSync
metadata:
  name: api-token
  namespace: billing
spec:
  sources:
    - backend: vault
      key: identity/oidc/token/billing
  target:
    template:
      AUTHORIZATION: 'Bearer {{ .token }}'
  restart:
    - { kind: Deployment, name: billing }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: billing
  namespace: billing
spec:
  selector:
    matchLabels: { app: billing }
  template:
    metadata:
      labels: { app: billing }
    spec:
      containers:
        - name: billing
          image: registry.example/billing
          envFrom:
            - secretRef: { name: api-token }
