# A Secret from one entry of Vault's KV engine. It is read every hour, and whenever a requeue names it.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: Secret
metadata:
  name: vault-token
  namespace: shop
stringData:
  token: YOUR-VAULT-TOKEN
---
apiVersion: freshet.dev/v1
kind: SecretBackend
metadata:
  name: vault
  namespace: shop
spec:
  vault:
    server: https://vault.example:8200
    auth:
      token:
        secretRef: { name: vault-token, key: token }
---
apiVersion: freshet.dev/v1
kind: SecretSync
metadata:
  name: db
  namespace: shop
spec:
  sources:
    - backend: vault
      key: secret/shop/db
