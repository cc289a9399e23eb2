# docs/reference/chart.md explains these. values.schema.json refuses any other.

image:
  # Required. No image is published: build deploy/Dockerfile and push it.
  repository: ''
  # Default: the chart's appVersion.
  tag: ''
  digest: ''
  pullPolicy: IfNotPresent

# With separate, the watcher, the scheduler and the syncer each have a Deployment. With single, one runs `freshet all`.
topology: separate

logLevel: info

# The only namespaces to serve. Each must exist. Empty: all.
namespaces: []
# With false, ClusterSecretBackends and RequeueRules are ignored, and a limited install needs no ClusterRole for them.
clusterKinds: true

crds:
  # They are upgraded with the release, and stay when it is uninstalled.
  install: true

rbac:
  # Lets holders of the built-in roles view, edit and admin use SecretSyncs and SecretBackends.
  userRoles: true
  # Lets Freshet read, watch and write ConfigMaps, as sources, templates and targets.
  configMaps: true
  # Lets the syncer list Secrets and ConfigMaps, to read a ClusterSecretSync's many copies at once. Ignored if namespaces is set.
  listCopies: true
  # Lets the syncer patch workloads, for spec.restart.
  restartWorkloads: true
  # Lets the syncer list them too, for delivery.restartConsumers. Ignored without restartWorkloads.
  restartConsumers: true
  # Lets the syncer list and patch Pods, for delivery.refreshMounts.
  refreshMounts: true
  # Lets the syncer get tokens of service accounts, to log in to a backend as one.
  serviceAccountTokens: true
  # Lets the syncer set a finalizer, to revoke the last lease of a deleted SecretSync. Ignored if namespaces is set.
  revokeOnDeletion: true
  # The kinds that RequeueRules may wake.
  requeueRuleKinds: []
  # - { apiGroup: external-secrets.io, resources: [externalsecrets] }
  # - { apiGroup: example.org, resources: [compositeclusters], clusterScoped: true }

credentials:
  # A Secret of your own, in place of generated passwords. Needed wherever Helm only renders, as under Argo CD.
  existingSecret: ''

# For every pod. The `pod` of a component takes the same fields, and is merged over these.
pod:
  labels: {}
  annotations: {}
  imagePullSecrets: []
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ''
  # With DoNotSchedule, replicas wait rather than spread unevenly over the nodes.
  spread: ScheduleAnyway
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: { type: RuntimeDefault }

# Each of the four services also takes pod, env, volumes, volumeMounts and serviceAccountAnnotations.
watcher:
  # One is active, and the others stand by.
  replicas: 1
  resources:
    requests: { cpu: 50m, memory: 160Mi }
    limits: { memory: 512Mi }

scheduler:
  replicas: 1
  resources:
    requests: { cpu: 50m, memory: 160Mi }
    limits: { memory: 512Mi }

# With topology: single, the one process has the syncer's ServiceAccount and all of these values.
syncer:
  # With KEDA, the least.
  replicas: 1
  concurrency: 32
  backendAllowCidrs: []
  # An HTTP proxy for requests to backends.
  backendProxy:
    url: ''
    # { name, key } of a Secret that holds the URL, for one with a password.
    urlFrom: {}
    # Hosts that are reached directly, such as .svc or 10.0.0.0/8.
    noProxy: []
  resources:
    requests: { cpu: 100m, memory: 160Mi }
    limits: { memory: 512Mi }
  keda:
    enabled: false
    maxReplicas: 8
    # One syncer for this many messages in the fullest lane.
    backlogPerReplica: 200
    # Where KEDA runs, for the network policy.
    namespace: keda

gateway:
  enabled: false
  replicas: 1
  # The requester of what is sent with the token gateway-token.
  tokenName: ''
  # { name, key } of a Secret that holds FRESHET_GATEWAY_TOKENS: [{"token": "...", "name": "ci", "namespaces": ["shop"]}].
  # The list also holds the proofs of webhooks, such as {"gcp": {"audience": "...", "email": "..."}, "namespaces": ["*"]}.
  # For Google's and Azure's, the gateway fetches signing keys over HTTPS. The chart's network policies leave egress open.
  limitedTokens: {}
  resources:
    requests: { cpu: 25m, memory: 96Mi }
    limits: { memory: 256Mi }

nats:
  image: docker.io/library/nats:2.15.1-alpine
  # 1, 3 or 5.
  replicas: 1
  # Without a className, the cluster needs a default StorageClass.
  storage: { size: 2Gi, className: '' }
  # More lines for nats.conf.
  extraConfig: ''
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 1Gi }
  # With a url, the chart runs no NATS.
  external:
    url: ''
    streamReplicas: 1
    user: ''
    # Each is { name, key } of a Secret.
    password: {}
    token: {}
    creds: {}
    ca: {}
    cert: {}
    key: {}
    # For KEDA.
    monitoring: { endpoint: '', account: FRESHET, https: false }

redis:
  image: docker.io/library/redis:8.8.0-alpine
  # 1, or 3 or 5 with a Sentinel beside each.
  replicas: 1
  # How long a primary must be silent before the Sentinels replace it.
  failoverAfterMs: 5000
  storage: { size: 1Gi, className: '' }
  resources:
    requests: { cpu: 25m, memory: 64Mi }
    limits: { memory: 512Mi }
  sentinelResources:
    requests: { cpu: 10m, memory: 32Mi }
    limits: { memory: 128Mi }
  # With a url, the chart runs no Redis.
  external:
    url: ''
    sentinelMaster: ''
    user: ''
    # Each is { name, key } of a Secret.
    password: {}
    sentinelPassword: {}
    ca: {}
    cert: {}
    key: {}

# Each list holds the peers of a NetworkPolicy's `from`.
networkPolicy:
  enabled: true
  # Who may reach NATS besides Freshet, such as producers and subscribers. Empty: nobody.
  natsFrom: []
  # Who may reach the probes and metrics of watcher, scheduler and syncer. Empty: anybody.
  metricsFrom: []
  # Who may reach the gateway, whose one port also serves its metrics. Empty: anybody.
  gatewayFrom: []

monitoring:
  podMonitor: { enabled: false, interval: 30s, labels: {} }
  prometheusRule: { enabled: false, labels: {} }
  dashboard: { enabled: false, labels: { grafana_dashboard: '1' } }
