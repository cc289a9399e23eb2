# Keeps a Secret fresh from driver.mjs, with polling turned off.
apiVersion: freshet.dev/v1
kind: SecretBackend
metadata:
  name: object-store
spec:
  driver:
    url: http://127.0.0.1:8090
  defaultInterval: never
---
apiVersion: freshet.dev/v1
kind: SecretSync
metadata:
  name: photos
spec:
  sources:
    - backend: object-store
      key: photos
