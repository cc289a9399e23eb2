# Passes a changed connection Secret up from a managed resource, through composites, to the claim.
# Write one rule for each of your composite and claim kinds.
apiVersion: freshet.dev/v1
kind: RequeueRule
metadata:
  name: composite-clusters
spec:
  resource: { apiVersion: example.org/v1, kind: CompositeCluster }
  annotation: crossplane.io/reconcile-requested-at
  # Crossplane 2 keeps the references under spec.crossplane.
  secretsOf: ['spec.resourceRefs[*]', 'spec.crossplane.resourceRefs[*]']
---
apiVersion: freshet.dev/v1
kind: RequeueRule
metadata:
  name: cluster-claims
spec:
  resource: { apiVersion: example.org/v1, kind: ClusterClaim }
  annotation: crossplane.io/reconcile-requested-at
  secretsOf: ['spec.resourceRef']
