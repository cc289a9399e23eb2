package duesource_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	freshet "freshet.dev/client-go"
	"freshet.dev/client-go/duesource"
	. "freshet.dev/client-go/internal/testenv"
	"github.com/nats-io/nats.go/jetstream"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// widgets is a controller whose keys are ids, and whose reconciles the test answers. Its name is also its kind.
type widgets struct {
	t       *testing.T
	name    string
	client  *freshet.Client
	js      jetstream.JetStream
	calls   chan []duesource.Request
	results chan error
}

func newWidgets(t *testing.T) *widgets {
	t.Parallel()
	return &widgets{t, Name(), As(t, "freshet"), JetStream(t, URL(t, "freshet")), make(chan []duesource.Request, 10), make(chan error, 10)}
}

func (w *widgets) keysFor(_ context.Context, request freshet.Request) ([]string, error) {
	if request.Kind != w.name {
		return nil, nil
	}
	return []string{request.ID}, nil
}

func (w *widgets) Reconcile(ctx context.Context, _ string) (reconcile.Result, error) {
	w.calls <- duesource.RequestsFrom(ctx)
	select {
	case err := <-w.results:
		return reconcile.Result{}, err
	case <-ctx.Done():
		return reconcile.Result{}, ctx.Err()
	}
}

// options start a little early, so that a test need not wait for the consumer.
func (w *widgets) options() duesource.Options {
	return duesource.Options{Durable: w.name, Since: time.Now().Add(-time.Second)}
}

func (w *widgets) run(ctx context.Context, due *duesource.Source[string], reconciler reconcile.TypedReconciler[string]) error {
	unmanaged := Must(controller.NewTypedUnmanaged(Name(), controller.TypedOptions[string]{Reconciler: reconciler}))
	Check(unmanaged.Watch(due))
	return unmanaged.Start(ctx)
}

func (w *widgets) start(due *duesource.Source[string], reconciler reconcile.TypedReconciler[string]) (stop func()) {
	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() { Check(w.run(ctx, due, reconciler)) })
	w.t.Cleanup(running.Wait)
	return func() {
		cancel()
		running.Wait()
	}
}

func (w *widgets) startWrapped() (stop func()) {
	due := duesource.New(w.client, w.options(), w.keysFor)
	return w.start(due, due.Wrap(w))
}

func (w *widgets) requeue(reason string) {
	Must(w.client.Requeue(w.t.Context(), freshet.Request{Kind: w.name, ID: "widget-1", Reason: reason}))
}

func (w *widgets) wantReconcile(reason string) duesource.Request {
	w.t.Helper()
	requests := Receive(w.t, w.calls)
	if len(requests) != 1 || requests[0].Reason != reason {
		w.t.Fatalf("got %+v, want only the request %q", requests, reason)
	}
	return requests[0]
}

func (w *widgets) untilUnacknowledged(count int) {
	w.t.Helper()
	Until(w.t, "that many requests are unacknowledged", func() bool {
		return Must(w.js.Consumer(w.t.Context(), "FRESHET_DUE", "client-"+w.name)).CachedInfo().NumAckPending == count
	})
}

func TestARequestIsAcknowledgedAfterAReconcileThatBeganLaterAndSucceeded(t *testing.T) {
	w := newWidgets(t)
	w.startWrapped()
	w.requeue("first")
	w.wantReconcile("first")
	w.results <- errors.New("the backend is down")
	w.wantReconcile("first")

	w.requeue("second")
	w.untilUnacknowledged(2)
	w.results <- nil
	w.wantReconcile("second")
	w.untilUnacknowledged(1)
	w.results <- nil
	w.untilUnacknowledged(0)
}

func TestTheNextLeaderGetsWhatWasNotReconciled(t *testing.T) {
	w := newWidgets(t)
	stop := w.startWrapped()
	w.requeue("interrupted")
	first := w.wantReconcile("interrupted")
	stop()

	w.startWrapped()
	if again := w.wantReconcile("interrupted"); again.MessageID != first.MessageID {
		t.Errorf("got the ids %s and %s", first.MessageID, again.MessageID)
	}
}

func TestALongReconcileKeepsItsRequest(t *testing.T) {
	w := newWidgets(t)
	w.startWrapped()
	w.requeue("slow")
	w.wantReconcile("slow")

	// Its time is past that after which the server would deliver the first again.
	marker := freshet.Request{Kind: w.name, ID: "widget-1", Reason: "marker", At: time.Now().Add(12 * time.Second)}
	Must(w.client.Requeue(t.Context(), marker))
	w.untilUnacknowledged(2)
	w.results <- nil
	w.wantReconcile("marker")
}

func TestWithoutWrapARequestIsAcknowledgedOnceItIsQueued(t *testing.T) {
	w := newWidgets(t)
	w.start(duesource.New(w.client, w.options(), w.keysFor), w)
	w.requeue("")
	Receive(t, w.calls)
	w.untilUnacknowledged(0)
}

func TestARequestThatCouldNotBeMappedComesAgain(t *testing.T) {
	w := newWidgets(t)
	var hasFailed atomic.Bool
	due := duesource.New(w.client, w.options(), func(ctx context.Context, request freshet.Request) ([]string, error) {
		if request.Kind == w.name && !hasFailed.Swap(true) {
			return nil, errors.New("the cache is not ready")
		}
		return w.keysFor(ctx, request)
	})
	w.start(due, due.Wrap(w))
	w.requeue("mapped")
	w.wantReconcile("mapped")
}

func TestAStandbyTakesNoRequests(t *testing.T) {
	w := newWidgets(t)
	elected, options := make(chan struct{}), w.options()
	options.Elected = elected
	due := duesource.New(w.client, options, w.keysFor)
	w.start(due, due.Wrap(w))

	_, _ = w.client.RequeueAndWait(t.Context(), freshet.Request{Kind: w.name, ID: "widget-1", Reason: "early"})
	if _, err := w.js.Consumer(t.Context(), "FRESHET_DUE", "client-"+w.name); !errors.Is(err, jetstream.ErrConsumerNotFound) {
		t.Fatalf("got %v, want no consumer yet", err)
	}
	close(elected)
	w.wantReconcile("early")
}

func TestAMissingRightOrAWrongNameStopsTheController(t *testing.T) {
	w := newWidgets(t)
	err := w.run(t.Context(), duesource.New(As(t, "controller"), w.options(), w.keysFor), w)
	if !errors.Is(err, freshet.ErrForbidden) {
		t.Errorf("got %v", err)
	}
	err = w.run(t.Context(), duesource.New(w.client, duesource.Options{}, w.keysFor), w)
	if _, ok := errors.AsType[*freshet.InvalidRequestError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestAnOutageAtTheStartDoesNotStopTheController(t *testing.T) {
	w := newWidgets(t)
	server := StartNATS(t)
	due := duesource.New(Connect(t, server.URL), w.options(), w.keysFor)
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]())
	Check(due.Start(t.Context(), queue))
	if err := due.WaitForSync(t.Context()); err != nil {
		t.Fatal(err)
	}

	js := JetStream(t, server.URL)
	Must(js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "FRESHET_DUE", Subjects: []string{"freshet.due"}}))
	Must(js.Publish(t.Context(), "freshet.due", []byte(`{"id": "widget-1", "kind": "`+w.name+`"}`)))
	Until(t, "the key is queued", func() bool { return queue.Len() == 1 })
}
