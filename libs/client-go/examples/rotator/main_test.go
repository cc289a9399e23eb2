package main

import (
	"context"
	"testing"
	"time"

	freshet "freshet.dev/client-go"
	. "freshet.dev/client-go/internal/testenv"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestATokenIsReplacedAtTheTimeOfARequestForItsAccount(t *testing.T) {
	t.Setenv("KUBECONFIG", Kubeconfig(t))
	t.Setenv("FRESHET_NATS_URL", URL(t, "controller"))
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error, 1)
	go func() { stopped <- run(ctx) }()

	namespace, kube := Namespace(t)
	token := func(account string) string {
		var secret corev1.Secret
		Check(kube.Get(ctx, client.ObjectKey{Name: account}, &secret))
		return string(secret.Data["token"])
	}
	before := map[string]string{}
	for _, account := range []string{"account-42", "account-43"} {
		Check(kube.Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: account, Labels: map[string]string{accountLabel: account}},
		}))
		Until(t, account+" has a token", func() bool { return token(account) != "" })
		before[account] = token(account)
	}

	producer, at := As(t, "producer"), time.Now().Add(2*time.Second)
	Must(producer.Requeue(ctx, freshet.Request{ID: "account-43", Namespace: "another"}))
	Must(producer.Requeue(ctx, freshet.Request{ID: "no label/can hold this"}))
	Must(producer.Requeue(ctx, freshet.Request{ID: "account-42", Namespace: namespace, At: at}))
	Until(t, "the token is replaced", func() bool { return token("account-42") != before["account-42"] })
	if time.Now().Before(at) {
		t.Error("it was replaced too early")
	}
	if token("account-43") != before["account-43"] {
		t.Error("the other account's token was replaced")
	}

	js := JetStream(t, URL(t, "freshet"))
	Until(t, "all requests are acknowledged", func() bool {
		return Must(js.Consumer(ctx, "FRESHET_DUE", "client-controller")).CachedInfo().NumAckPending == 0
	})
	stop()
	Check(Receive(t, stopped))
}
