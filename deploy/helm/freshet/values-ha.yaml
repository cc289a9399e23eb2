# Survives the loss of any one node. It needs three.
pod: { spread: DoNotSchedule }
watcher: { replicas: 2 }
scheduler: { replicas: 2 }
# With topology: single, this is also the number of replicas of the one process.
syncer: { replicas: 2 }
gateway: { replicas: 2 }
nats: { replicas: 3 }
redis: { replicas: 3 }
