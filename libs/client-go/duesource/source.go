// Package duesource feeds the requests on freshet.due into a controller's work queue, which gives any controller
// "reconcile this ID, now or at that time".
//
//	due := duesource.New(client, duesource.Options{Durable: "controller"}, bucketsWithID)
//	err := ctrl.NewControllerManagedBy(mgr).For(&Bucket{}).WatchesRawSource(due).Complete(due.Wrap(reconciler))
package duesource

import (
	"context"
	"errors"
	"time"

	freshet "freshet.dev/client-go"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

const reopenPause = 5 * time.Second

// MapFunc gives the keys to reconcile for a request. It sees every request, and returns no key for those that are
// meant for others. After an error the request comes again, with backoff.
type MapFunc[Key comparable] func(context.Context, freshet.Request) ([]Key, error)

// Options configure a [Source].
type Options struct {
	// Durable names the consumer. Each controller needs its own, which its replicas share.
	Durable string
	// Since is where to begin the first time. The default is now.
	Since time.Time
	// Elected delays the source until it is closed. With EnableWarmup, give the manager's Elected(), or a replica
	// that is not the leader takes requests that it does not reconcile.
	Elected <-chan struct{}
}

// Source is a source for one controller. Key is usually [reconcile.Request].
type Source[Key comparable] struct {
	client  *freshet.Client
	options Options
	keysFor MapFunc[Key]
	// pending is nil unless a reconciler was wrapped.
	pending *pending[Key]
	// opened gets the result of the first try to open the consumer.
	opened chan error
}

var _ source.SyncingSource = (*Source[reconcile.Request])(nil)

// New returns a source for the builder's WatchesRawSource. Also pass the reconciler through [Source.Wrap]. Without
// that, a request is acknowledged once its keys are in the work queue, and is lost if the process ends before
// they are reconciled.
func New[Key comparable](client *freshet.Client, options Options, keysFor MapFunc[Key]) *Source[Key] {
	return &Source[Key]{client: client, options: options, keysFor: keysFor, opened: make(chan error, 1)}
}

// String names the source in the controller's log.
func (s *Source[Key]) String() string { return "freshet.due source: " + s.options.Durable }

// Start is called by the controller. It does not block.
func (s *Source[Key]) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[Key]) error {
	go func() {
		if s.options.Elected != nil {
			s.reportOpened(nil)
			select {
			case <-s.options.Elected:
			case <-ctx.Done():
			}
		}
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			if err := s.consume(ctx, queue); ctx.Err() == nil {
				log.FromContext(ctx).Error(err, "Cannot consume freshet.due; trying again", "durable", s.options.Durable)
			}
		}, reopenPause)
	}()
	return nil
}

// WaitForSync is called by the controller, and stops it if the options or the NATS user's rights are wrong. An
// outage of NATS does not, since the controller's other work can go on.
func (s *Source[Key]) WaitForSync(ctx context.Context) error {
	select {
	case err := <-s.opened:
		if errors.Is(err, freshet.ErrUnavailable) || errors.Is(err, freshet.ErrFull) {
			return nil
		}
		return err
	case <-ctx.Done():
		return nil
	}
}

func (s *Source[Key]) reportOpened(err error) {
	select {
	case s.opened <- err:
	default:
	}
}

func (s *Source[Key]) consume(ctx context.Context, queue workqueue.TypedInterface[Key]) error {
	stream, err := s.client.Due(ctx, freshet.DueOptions{Durable: s.options.Durable, Since: s.options.Since})
	s.reportOpened(err)
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		delivery, err := stream.Next()
		if err != nil {
			return err
		}
		s.enqueue(ctx, queue, delivery)
	}
}

func (s *Source[Key]) enqueue(ctx context.Context, queue workqueue.TypedInterface[Key], delivery *freshet.Delivery) {
	keys, err := s.keysFor(ctx, delivery.Request)
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot map a request; it will come again", "requestId", delivery.Request.RequestID)
		delivery.Retry()
		return
	}
	if s.pending != nil && len(keys) > 0 {
		// This comes first, so that the reconcile of each key finds the request.
		s.pending.add(keys, Request{delivery.Request, delivery.MessageID}, delivery.Ack)
	} else {
		defer delivery.Ack()
	}
	for _, key := range keys {
		queue.Add(key)
	}
}
