package main

import (
	"context"
	"crypto/rand"

	freshet "freshet.dev/client-go"
	"freshet.dev/client-go/duesource"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	accountLabel = "example.com/account"
	// servedAnnotation has the last request that was served, since a request can be delivered twice.
	servedAnnotation = "example.com/served"
)

type rotator struct {
	client.Client
}

// secretsFor keeps to the request's namespace, to which a gateway token may be limited.
func (r *rotator) secretsFor(ctx context.Context, request freshet.Request) ([]ctrl.Request, error) {
	if request.ID == "" || request.Kind != "" && request.Kind != "Secret" {
		return nil, nil
	}
	// An id can be any text, also one that no label can hold.
	ofAccount := client.MatchingLabelsSelector{Selector: labels.SelectorFromValidatedSet(labels.Set{accountLabel: request.ID})}
	var secrets corev1.SecretList
	err := r.List(ctx, &secrets, client.InNamespace(request.Namespace), ofAccount)
	var keys []ctrl.Request
	for _, secret := range secrets.Items {
		keys = append(keys, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&secret)})
	}
	return keys, err
}

func (r *rotator) Reconcile(ctx context.Context, key ctrl.Request) (ctrl.Result, error) {
	var secret corev1.Secret
	if err := r.Get(ctx, key.NamespacedName, &secret); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	served := secret.Annotations[servedAnnotation]
	newest := served
	if requests := duesource.RequestsFrom(ctx); len(requests) > 0 {
		newest = requests[len(requests)-1].MessageID
	}
	if newest == served && len(secret.Data["token"]) > 0 {
		return ctrl.Result{}, nil
	}

	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, servedAnnotation, newest)
	secret.StringData = map[string]string{"token": rand.Text()}
	return ctrl.Result{}, r.Update(ctx, &secret)
}
