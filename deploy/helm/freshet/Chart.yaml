apiVersion: v2
name: freshet
description: Keeps Kubernetes Secrets fresh
type: application
version: 0.2.0
appVersion: 0.2.0
