package freshet

import (
	"context"
	"errors"
	"regexp"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// ackWait is how long a message stays with a reader that has died. A live one renews it.
const ackWait = 10 * time.Second

var durableName = regexp.MustCompile(`^[\w-]{1,128}$`)

func checkDurable(name string) error {
	if !durableName.MatchString(name) {
		return invalid("durable: %.80q is not a name; use up to 128 letters, digits, '_' and '-'", name)
	}
	return nil
}

// durable reads with a consumer for which the server remembers what was acknowledged. The TypeScript client
// makes the same one, so either can take over from the other.
type durable struct {
	name        string
	since       time.Time
	maxInFlight int
	wasOpened   bool
}

func (d *durable) open(ctx context.Context, stream jetstream.Stream) (jetstream.Consumer, error) {
	// The prefix keeps users' consumers apart from Freshet's own.
	name := "client-" + d.name
	consumer, err := stream.Consumer(ctx, name)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		consumer, err = stream.CreateConsumer(ctx, d.config(name, stream.CachedInfo().State))
	}
	d.wasOpened = d.wasOpened || err == nil
	return consumer, err
}

// config has no filter, which would become part of the subject that creates the consumer. The rights of the
// NATS user `controller` name that subject exactly.
func (d *durable) config(name string, state jetstream.StreamState) jetstream.ConsumerConfig {
	config := jetstream.ConsumerConfig{
		Durable:       name,
		AckPolicy:     jetstream.AckExplicitPolicy,
		AckWait:       ackWait,
		MaxAckPending: d.maxInFlight,
	}
	switch {
	case d.wasOpened:
		// The server has lost the consumer, so it is not known which messages were read.
		config.DeliverPolicy = jetstream.DeliverAllPolicy
	case d.since.IsZero():
		config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, state.LastSeq+1
	default:
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, &d.since
	}
	return config
}

// batchSize is 1 because nobody would renew a message that waits in a buffer.
func (d *durable) batchSize() int { return 1 }

// accept takes every message, since the server delivers a lost one again.
func (d *durable) accept(*jetstream.MsgMetadata) bool { return true }

func (d *durable) release(*Client, string) {}

// heldMsg is a message that is being worked on. Only the first ack or nak counts. Their errors are dropped,
// because the server then delivers the message again.
type heldMsg struct {
	msg     jetstream.Msg
	once    sync.Once
	settled chan struct{}
}

// hold keeps the server from giving the message to another reader. When ctx ends, it hands the message back.
func hold(ctx context.Context, msg jetstream.Msg) *heldMsg {
	held := &heldMsg{msg: msg, settled: make(chan struct{})}
	go func() {
		for {
			select {
			case <-time.After(ackWait / 4):
				_ = msg.InProgress()
			case <-ctx.Done():
				held.nak(0)
				return
			case <-held.settled:
				return
			}
		}
	}()
	return held
}

func (h *heldMsg) ack() { h.settle(h.msg.Ack) }

func (h *heldMsg) nak(delay time.Duration) {
	h.settle(func() error { return h.msg.NakWithDelay(delay) })
}

func (h *heldMsg) settle(reply func() error) {
	h.once.Do(func() {
		close(h.settled)
		_ = reply()
	})
}
