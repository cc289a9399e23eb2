# One Vault login for all teams, each of which can read only the keys under its own name.
apiVersion: v1
kind: Namespace
metadata:
  name: platform
---
apiVersion: v1
kind: Secret
metadata:
  name: vault-token
  namespace: platform
stringData:
  token: YOUR-VAULT-TOKEN
---
apiVersion: freshet.dev/v1
kind: ClusterSecretBackend
metadata:
  name: teams
spec:
  vault:
    server: https://vault.example:8200
    auth:
      token:
        secretRef: { namespace: platform, name: vault-token, key: token }
  defaultInterval: 24h
  allow:
    - namespaces: ['team-*']
      keys: ['secret/{namespace}/*']
---
apiVersion: v1
kind: Namespace
metadata:
  name: team-a
---
apiVersion: freshet.dev/v1
kind: SecretSync
metadata:
  name: api
  namespace: team-a
spec:
  sources:
    - clusterBackend: teams
      key: secret/team-a/api
      select: { API_KEY: key }
