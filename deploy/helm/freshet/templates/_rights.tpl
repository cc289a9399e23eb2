{{/* What each service may do in a namespace that it serves, and with objects that are in none. */}}

{{- define "freshet.rights.watcher.namespaced" }}
- { apiGroups: [freshet.dev], resources: [secretsyncs, secretbackends], verbs: [list, watch] }
- { apiGroups: [""], resources: [secrets], verbs: [list, watch] }
{{- if .Values.rbac.configMaps }}
- { apiGroups: [""], resources: [configmaps], verbs: [list, watch] }
{{- end }}
{{- include "freshet.rights.ruleKinds" (list . false "list, watch") }}
{{- end }}

{{- define "freshet.rights.watcher.cluster" }}
- { apiGroups: [freshet.dev], resources: [clustersecretbackends, clustersecretsyncs, requeuerules], verbs: [list, watch] }
- { apiGroups: [""], resources: [namespaces], verbs: [list, watch] }
{{- include "freshet.rights.ruleKinds" (list . true "list, watch") }}
{{- end }}

{{- define "freshet.rights.syncer.namespaced" }}
- { apiGroups: [freshet.dev], resources: [secretsyncs], verbs: [get, list] }
- { apiGroups: [freshet.dev], resources: [secretsyncs/status, secretbackends/status], verbs: [patch] }
- { apiGroups: [freshet.dev], resources: [secretbackends], verbs: [get] }
- { apiGroups: [""], resources: [secrets], verbs: [get, create, patch, delete] }
- { apiGroups: [""], resources: [events], verbs: [create] }
{{- /* A deleted namespace takes its Roles along, and the syncer could then never remove a finalizer there. */}}
{{- if and .Values.rbac.revokeOnDeletion (not .Values.namespaces) }}
- { apiGroups: [freshet.dev], resources: [secretsyncs], verbs: [patch] }
{{- end }}
{{- if .Values.rbac.configMaps }}
- { apiGroups: [""], resources: [configmaps], verbs: [get, create, patch, delete] }
{{- end }}
{{- if .Values.rbac.serviceAccountTokens }}
- { apiGroups: [""], resources: [serviceaccounts], verbs: [get] }
- { apiGroups: [""], resources: [serviceaccounts/token], verbs: [create] }
{{- end }}
{{- if .Values.rbac.restartWorkloads }}
- { apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [patch] }
- { apiGroups: [argoproj.io], resources: [rollouts], verbs: [get, patch] }
{{- if .Values.rbac.restartConsumers }}
- { apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [list] }
- { apiGroups: [argoproj.io], resources: [rollouts], verbs: [list] }
{{- end }}
{{- end }}
{{- if .Values.rbac.refreshMounts }}
- { apiGroups: [""], resources: [pods], verbs: [list, patch] }
{{- end }}
{{- include "freshet.rights.ruleKinds" (list . false "get, patch") }}
{{- end }}

{{- define "freshet.rights.syncer.cluster" }}
- { apiGroups: [freshet.dev], resources: [clustersecretbackends, clustersecretsyncs, requeuerules], verbs: [get] }
- { apiGroups: [freshet.dev], resources: [clustersecretbackends/status, clustersecretsyncs/status, requeuerules/status], verbs: [patch] }
- { apiGroups: [""], resources: [namespaces], verbs: [get{{ if not .Values.namespaces }}, list{{ end }}] }
{{- if and .Values.rbac.listCopies (not .Values.namespaces) }}
- { apiGroups: [""], resources: [secrets{{ if .Values.rbac.configMaps }}, configmaps{{ end }}], verbs: [list] }
{{- end }}
{{- include "freshet.rights.ruleKinds" (list . true "get, patch") }}
{{- end }}

{{/* Takes (list $ CLUSTER_SCOPED VERBS). */}}
{{- define "freshet.rights.ruleKinds" }}
{{- range (first .).Values.rbac.requeueRuleKinds }}
{{- if eq (.clusterScoped | default false) (index $ 1) }}
- { apiGroups: [{{ quote .apiGroup }}], resources: {{ toJson .resources }}, verbs: [{{ last $ }}] }
{{- end }}
{{- end }}
{{- end }}

{{/* A role and its binding. Takes root, service, name, rules, and a namespace unless it is for the whole cluster. */}}
{{- define "freshet.grant" }}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- $metadata := dict "name" .name "labels" (include "freshet.labels" (list .root .service) | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
{{- $component := include "freshet.componentOf" (list .root .service) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- trim .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote .name }} }
subjects:
  - kind: ServiceAccount
    name: {{ include "freshet.name" .root }}-{{ include "freshet.identity" $component }}
    namespace: {{ quote .root.Release.Namespace }}
{{- end }}

{{- define "freshet.rights.lease" }}
- { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [freshet-watcher]
  verbs: [get, list, watch, update]
{{- end }}
