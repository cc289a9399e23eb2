package freshet

import (
	"context"
	"crypto/rand"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// inactiveThreshold is when the server removes a consumer that the client could not delete.
const inactiveThreshold = 10 * time.Second

// ephemeral reads in order without acknowledgements, and itself remembers how far it has got.
type ephemeral struct {
	subject string
	// since is where to start, until a message has been read.
	since time.Time
	// last is the position after which to go on.
	last *position
	// delivered counts the messages of the present consumer.
	delivered uint64
	name      atomic.Pointer[string]
}

type position struct {
	seq  uint64
	time time.Time
}

func (e *ephemeral) open(ctx context.Context, stream jetstream.Stream) (jetstream.Consumer, error) {
	config := jetstream.ConsumerConfig{
		// The name is chosen here, so that the consumer can be deleted even if the reply to its creation is lost.
		Name:              rand.Text(),
		FilterSubject:     e.subject,
		AckPolicy:         jetstream.AckNonePolicy,
		InactiveThreshold: inactiveThreshold,
		MemoryStorage:     true,
		Replicas:          1,
	}
	state := stream.CachedInfo().State
	if e.last == nil && e.since.IsZero() {
		e.last = &position{state.LastSeq, state.LastTime}
	}
	switch {
	case e.last == nil:
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, &e.since
	case state.LastSeq < e.last.seq || state.FirstTime.After(e.last.time):
		// All that the stream holds is new, as after it was lost and made again.
		config.DeliverPolicy = jetstream.DeliverAllPolicy
	default:
		config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, e.last.seq+1
	}
	e.delivered = 0
	e.name.Store(&config.Name)
	return stream.CreateConsumer(ctx, config)
}

func (e *ephemeral) batchSize() int { return 256 }

func (e *ephemeral) accept(metadata *jetstream.MsgMetadata) bool {
	if metadata.Sequence.Consumer != e.delivered+1 {
		return false
	}
	e.delivered++
	e.last = &position{metadata.Sequence.Stream, metadata.Timestamp}
	return true
}

// release asks for no reply, because waiting for one would hold the caller beyond its deadline.
func (e *ephemeral) release(client *Client, stream string) {
	if name := e.name.Swap(nil); name != nil {
		_ = client.conn.Publish(jetstream.DefaultAPIPrefix+"CONSUMER.DELETE."+stream+"."+*name, nil)
	}
}
