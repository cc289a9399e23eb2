# Adds renamed keys to a Secret that someone else, such as a Helm chart, has made. That writer's keys stay.
apiVersion: v1
kind: Namespace
metadata:
  name: blog
---
apiVersion: v1
kind: Secret
metadata:
  name: smtp
  namespace: blog
stringData:
  user: blog
  password: first
---
apiVersion: v1
kind: Secret
metadata:
  name: settings
  namespace: blog
  annotations:
    freshet.dev/allow-write: mail
stringData:
  theme: dark
---
apiVersion: freshet.dev/v1
kind: SecretSync
metadata:
  name: mail
  namespace: blog
spec:
  sources:
    - secret: { name: smtp }
      rename:
        - { from: '(.*)', to: 'smtp_${1}' }
  target:
    name: settings
    mode: Merge
