package freshet_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	freshet "freshet.dev/client-go"
	. "freshet.dev/client-go/internal/testenv"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Each test of this file has a NATS of its own, and itself publishes what Freshet would.

var (
	requeueStream = jetstream.StreamConfig{Name: "FRESHET_REQUEUE", Subjects: []string{"freshet.requeue"}}
	eventsStream  = jetstream.StreamConfig{Name: "FRESHET_EVENTS", Subjects: []string{"freshet.events.>"}}
	dueStream     = jetstream.StreamConfig{Name: "FRESHET_DUE", Subjects: []string{"freshet.due"}}

	someRequest = freshet.Request{ID: "account-42"}
)

type broker struct {
	*NATS
	t      *testing.T
	ctx    context.Context
	js     jetstream.JetStream
	client *freshet.Client
}

func startBroker(t *testing.T, streams ...jetstream.StreamConfig) *broker {
	t.Parallel()
	server := StartNATS(t)
	b := &broker{server, t, testContext(t), JetStream(t, server.URL), Connect(t, server.URL)}
	for _, stream := range streams {
		Must(b.js.CreateStream(b.ctx, stream))
	}
	return b
}

func (b *broker) state(stream jetstream.StreamConfig) jetstream.StreamState {
	return Must(b.js.Stream(b.ctx, stream.Name)).CachedInfo().State
}

func (b *broker) publishChanged(names ...string) {
	const form = `{"type": "dev.freshet.changed", "time": "2027-01-05T03:00:00Z", "data": {"namespace": "shop", "name": %q}}`
	for _, name := range names {
		Must(b.js.Publish(b.ctx, "freshet.events.changed.secretsync.shop."+name, fmt.Appendf(nil, form, name)))
	}
}

func (b *broker) wantEvents(events *freshet.EventStream, names ...string) {
	b.t.Helper()
	for _, name := range names {
		if event, err := events.Next(); err != nil || event.Object.Name != name {
			b.t.Fatalf("got %+v, %v, want the event of %s", event.Object, err, name)
		}
	}
}

func (b *broker) shortly() context.Context {
	ctx, cancel := context.WithTimeout(b.ctx, time.Second)
	b.t.Cleanup(cancel)
	return ctx
}

func wantNotStored(t *testing.T, err, reason error, text string) *freshet.NotStoredError {
	t.Helper()
	failure, ok := errors.AsType[*freshet.NotStoredError](err)
	if !ok || !errors.Is(err, reason) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want a NotStoredError with %q and %q", err, reason, text)
	}
	return failure
}

func TestAKeyMakesRequestsCountAsOne(t *testing.T) {
	b := startBroker(t, requeueStream)
	key := freshet.WithIdempotencyKey("rotation\r\n42")
	first := Must(b.client.Requeue(b.ctx, someRequest, key))
	again := Must(b.client.Requeue(b.ctx, someRequest, key))
	Must(b.client.Requeue(b.ctx, someRequest))
	Must(b.client.Requeue(b.ctx, someRequest))
	if first.Duplicate || !again.Duplicate || again.Seq != first.Seq || b.state(requeueStream).Msgs != 3 {
		t.Errorf("got %+v and %+v, and %d messages", first, again, b.state(requeueStream).Msgs)
	}
}

func TestARequestWithoutAReplyIsRepeatedUnderOneKey(t *testing.T) {
	b := startBroker(t)
	attempts := make(chan *nats.Msg, 100)
	Must(b.js.Conn().ChanSubscribe("freshet.requeue", attempts))
	done := make(chan freshet.Receipt, 1)
	go func() { done <- Must(b.client.Requeue(b.ctx, someRequest)) }()

	unanswered := Receive(t, attempts)
	stream := Must(b.js.CreateStream(b.ctx, requeueStream))
	stored := Must(stream.GetMsg(b.ctx, Receive(t, done).Seq))
	if key := unanswered.Header.Get(jetstream.MsgIDHeader); key == "" || stored.Header.Get(jetstream.MsgIDHeader) != key {
		t.Errorf("got the headers %v, and then %v", unanswered.Header, stored.Header)
	}
}

func TestARequestOutlastsARestart(t *testing.T) {
	b := startBroker(t, requeueStream)
	b.Stop()
	_, err := b.client.Requeue(b.shortly(), someRequest)
	key := wantNotStored(t, err, freshet.ErrUnavailable, "deadline exceeded").IdempotencyKey

	done := make(chan freshet.Receipt, 1)
	go func() { done <- Must(b.client.Requeue(b.ctx, someRequest, freshet.WithIdempotencyKey(key))) }()
	b.Start()
	if receipt := Receive(t, done); receipt.Seq != 1 {
		t.Errorf("got %+v", receipt)
	}
}

func TestWhyARequestIsNotStored(t *testing.T) {
	b := startBroker(t)
	_, err := b.client.Requeue(t.Context(), someRequest)
	wantNotStored(t, err, freshet.ErrUnavailable, "streams do not exist")

	small := requeueStream
	small.MaxMsgs, small.Discard = 1, jetstream.DiscardNew
	Must(b.js.CreateStream(b.ctx, small))
	Must(b.client.Requeue(b.ctx, someRequest))
	_, err = b.client.Cancel(b.shortly(), freshet.CancelRequest{TimerID: "rotation"})
	wantNotStored(t, err, freshet.ErrFull, "maximum messages")

	b.client.Close()
	_, err = b.client.Requeue(b.ctx, someRequest)
	wantNotStored(t, err, nats.ErrConnectionClosed, "")
}

func TestAWaitEndsWithItsContextAndLeavesNoConsumer(t *testing.T) {
	b := startBroker(t, requeueStream, eventsStream)
	watch := Must(b.js.Conn().SubscribeSync("$JS.API.CONSUMER.DELETE.FRESHET_EVENTS.*"))
	ctx, cancel := context.WithCancel(b.ctx)
	done := make(chan error, 1)
	go func() {
		_, err := b.client.RequeueAndWait(ctx, someRequest)
		done <- err
	}()
	Until(t, "it is stored", func() bool { return b.state(requeueStream).Msgs == 1 })
	cancel()

	err := Receive(t, done)
	wantOutcome(t, err, freshet.OutcomeTimeout)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	Must(watch.NextMsgWithContext(b.ctx))
	Until(t, "no consumer is left", func() bool { return b.state(eventsStream).Consumers == 0 })
}

func TestAClosedStreamMakesRoomForTheNextAtTheLimitOfConsumers(t *testing.T) {
	limited := eventsStream
	limited.MaxConsumers = 1
	b := startBroker(t, requeueStream, limited)
	// At ten seconds each for the server to remove them, these would outlast the context.
	for range 20 {
		Must(b.client.Events(b.ctx, freshet.EventOptions{})).Close()
	}

	Must(b.client.Events(b.ctx, freshet.EventOptions{}))
	_, err := b.client.RequeueAndWait(b.shortly(), someRequest)
	wantNotStored(t, err, freshet.ErrFull, "maximum consumers")
}

func TestAFrozenServerDoesNotOutlastTheDeadline(t *testing.T) {
	b := startBroker(t, requeueStream, eventsStream)
	ctx, cancel := context.WithCancel(b.ctx)
	events := Must(b.client.Events(ctx, freshet.EventOptions{}))
	defer events.Close()
	b.Freeze()

	_, err := b.client.RequeueAndWait(b.shortly(), someRequest)
	wantNotStored(t, err, context.DeadlineExceeded, "")
	context.AfterFunc(b.shortly(), cancel)
	if _, err := events.Next(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestClosingTheClientEndsAStream(t *testing.T) {
	b := startBroker(t, eventsStream)
	events := Must(b.client.Events(b.ctx, freshet.EventOptions{}))
	context.AfterFunc(b.shortly(), b.client.Close)
	if _, err := events.Next(); !errors.Is(err, nats.ErrConnectionClosed) {
		t.Errorf("got %v", err)
	}
}

func TestEventsGoOnAfterARestartAndAfterTheLossOfTheStream(t *testing.T) {
	for name, durable := range map[string]string{"ephemeral": "", "durable": "audit"} {
		t.Run(name, func(t *testing.T) {
			b := startBroker(t, eventsStream)
			b.publishChanged("earlier")
			events := Must(b.client.Events(b.ctx, freshet.EventOptions{Durable: durable}))
			defer events.Close()
			b.publishChanged("a")
			b.wantEvents(events, "a")

			b.Stop()
			b.Start()
			Must(b.js.Publish(b.ctx, "freshet.events.changed", []byte("no event")))
			b.publishChanged("b", "c")
			// The acknowledgement of a may be lost with the connection.
			if first := Must(events.Next()).Object.Name; first == "a" && durable != "" {
				b.wantEvents(events, "b")
			} else if first != "b" {
				t.Fatalf("got the event of %s, want b", first)
			}
			b.wantEvents(events, "c")

			Check(b.js.DeleteStream(b.ctx, eventsStream.Name))
			Must(b.js.CreateStream(b.ctx, eventsStream))
			names := strings.Fields("d e f g h i j")
			b.publishChanged(names...)
			b.wantEvents(events, names...)
		})
	}
}

func TestEventsAreReplayedInOrder(t *testing.T) {
	b := startBroker(t, eventsStream)
	b.publishChanged("earlier")
	since := time.Now()
	var names []string
	for number := range 600 {
		names = append(names, fmt.Sprint("db-", number))
	}
	b.publishChanged(names...)
	b.wantEvents(Must(b.client.Events(b.ctx, freshet.EventOptions{Since: since, Namespace: "shop"})), names...)
}

func TestADurableStreamGoesOnWithTheEventThatWasInHand(t *testing.T) {
	b := startBroker(t, eventsStream)
	options := freshet.EventOptions{Durable: "audit"}
	first := Must(b.client.Events(b.ctx, options))
	b.publishChanged("a", "b")
	b.wantEvents(first, "a", "b")
	first.Close()

	b.publishChanged("c")
	b.wantEvents(Must(b.client.Events(b.ctx, options)), "b", "c")
}

func TestADueRequestComesAgainUntilItIsAcknowledged(t *testing.T) {
	b := startBroker(t, dueStream)
	due := Must(b.client.Due(b.ctx, freshet.DueOptions{Durable: "widgets"}))
	for _, body := range []string{`null`, `[`, `{"id": "a"}`} {
		Must(b.js.Publish(b.ctx, "freshet.due", []byte(body)))
	}
	first := Must(due.Next())
	first.Retry()
	second := Must(due.Next())
	second.Ack()
	if second.Request.ID != "a" || second.MessageID != first.MessageID {
		t.Errorf("got %+v, and then %+v", first, second)
	}
	Until(t, "all are acknowledged", func() bool {
		return Must(b.js.Consumer(b.ctx, dueStream.Name, "client-widgets")).CachedInfo().NumAckPending == 0
	})
}

func TestWrongOptionsAreRefused(t *testing.T) {
	b := startBroker(t)
	for _, options := range []freshet.EventOptions{
		{Namespace: "shop.>"},
		{Durable: "a.b"},
		{Types: []freshet.EventType{"dev.freshet.changed"}},
	} {
		_, err := b.client.Events(b.ctx, options)
		if _, ok := errors.AsType[*freshet.InvalidRequestError](err); !ok {
			t.Errorf("%+v gave %v", options, err)
		}
	}
}
