# A token passes through four Secrets, the last in another namespace. Nothing polls: each hop is watched.
apiVersion: v1
kind: Namespace
metadata:
  name: infra
---
apiVersion: v1
kind: Namespace
metadata:
  name: apps
---
# The head of the chain, which some other controller would keep up to date.
apiVersion: v1
kind: Secret
metadata:
  name: issued-token
  namespace: infra
stringData:
  token: first
---
apiVersion: freshet.dev/v1
kind: SecretSync
metadata:
  name: cluster-token
  namespace: infra
spec:
  sources:
    - secret: { name: issued-token }
---
apiVersion: freshet.dev/v1
kind: SecretSync
metadata:
  name: shared-token
  namespace: infra
spec:
  sources:
    - secret: { name: cluster-token }
  target:
    annotations:
      # Without this consent, the next hop is Forbidden.
      freshet.dev/allow-namespaces: apps
---
apiVersion: freshet.dev/v1
kind: SecretSync
metadata:
  name: cluster-access
  namespace: apps
spec:
  sources:
    - secret: { namespace: infra, name: shared-token }
      select: { TOKEN: token }
