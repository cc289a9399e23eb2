// Rotator is an example controller. It keeps a token in each Secret that has the label example.com/account, and
// replaces the token when a request names that account:
//
//	freshet requeue --id account-42 --at 2027-01-05T03:00:00Z
package main

import (
	"context"
	"log"
	"os"

	freshet "freshet.dev/client-go"
	"freshet.dev/client-go/duesource"
	"github.com/nats-io/nats.go"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

func main() {
	ctrl.SetLogger(klog.Background())
	if err := run(ctrl.SetupSignalHandler()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	client, err := freshet.Connect(os.Getenv("FRESHET_NATS_URL"), nats.CustomInboxPrefix("_INBOX_controller"))
	if err != nil {
		return err
	}
	defer client.Close()

	labelled, err := labels.Parse(accountLabel)
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Cache:   cache.Options{DefaultLabelSelector: labelled},
		Metrics: metrics.Options{BindAddress: "0"},
	})
	if err != nil {
		return err
	}

	rotator := &rotator{manager.GetClient()}
	due := duesource.New(client, duesource.Options{Durable: "controller"}, rotator.secretsFor)
	err = ctrl.NewControllerManagedBy(manager).
		For(&corev1.Secret{}).
		WatchesRawSource(due).
		Complete(due.Wrap(rotator))
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}
