# Lets a requeue reconcile Flux's GitRepositories by their URL, and Kustomizations by name or selector.
apiVersion: freshet.dev/v1
kind: RequeueRule
metadata:
  name: flux-git-repositories
spec:
  resource: { apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository }
  annotation: reconcile.fluxcd.io/requestedAt
  idFields: ['spec.url']
---
apiVersion: freshet.dev/v1
kind: RequeueRule
metadata:
  name: flux-kustomizations
spec:
  resource: { apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization }
  annotation: reconcile.fluxcd.io/requestedAt
