package freshet

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	fetchTimeout   = 5 * time.Second
	fetchHeartbeat = time.Second
)

// consumerSource is what differs between reading with a [durable] and with an [ephemeral] consumer.
type consumerSource interface {
	// open gives a consumer that goes on after the last message that was accepted. It may be called again and again.
	open(ctx context.Context, stream jetstream.Stream) (jetstream.Consumer, error)
	batchSize() int
	// accept reports false if a message before this one was lost, so that the consumer must be opened again.
	accept(*jetstream.MsgMetadata) bool
	// release gives up what open made. It does not block, and may be called from any goroutine.
	release(client *Client, stream string)
}

// reader gives a stream's messages one by one. After any trouble it opens its consumer again, which covers a lost
// connection, a lost consumer and a lost stream alike.
type reader struct {
	ctx    context.Context
	cancel context.CancelFunc
	client *Client
	stream string
	source consumerSource

	// consumer is nil if it must be opened again, and batch if there is no fetch under way.
	consumer jetstream.Consumer
	batch    jetstream.MessageBatch
	endFetch context.CancelFunc
	// The connection's count of reconnects and its last error, when the consumer was opened.
	reconnects uint64
	lastError  error
}

// newReader returns a reader that lasts as long as ctx.
func (c *Client) newReader(ctx context.Context, stream string, source consumerSource) *reader {
	r := &reader{client: c, stream: stream, source: source}
	r.ctx, r.cancel = context.WithCancel(ctx)
	context.AfterFunc(r.ctx, r.close)
	return r
}

// openReader returns a reader that will read whatever is published from now on.
func (c *Client) openReader(ctx context.Context, stream string, source consumerSource) (*reader, error) {
	r := c.newReader(ctx, stream, source)
	ctx, cancel := withDefaultTimeout(ctx, defaultRetryTimeout)
	defer cancel()
	if err := r.open(ctx); err != nil {
		return nil, r.fail(err)
	}
	return r, nil
}

func (r *reader) close() {
	r.cancel()
	r.source.release(r.client, r.stream)
}

func (r *reader) open(ctx context.Context) error {
	r.reconnects, r.lastError = r.client.conn.Stats().Reconnects, r.client.conn.LastError()
	return r.client.retry(ctx, r.stream, func(ctx context.Context) error {
		r.source.release(r.client, r.stream)
		stream, err := r.client.js.Stream(ctx, r.stream)
		if err != nil {
			return err
		}
		r.consumer, err = r.source.open(ctx, stream)
		return err
	})
}

func (r *reader) next() (jetstream.Msg, error) {
	for r.ctx.Err() == nil {
		if r.consumer == nil {
			if err := r.open(r.ctx); err != nil {
				return nil, r.fail(err)
			}
		}
		msg, ok := r.receive()
		if msg != nil {
			return msg, nil
		}
		if ok {
			continue
		}
		if err := r.client.forbiddenSince(r.lastError, "MSG.NEXT."+r.stream); err != nil {
			return nil, r.fail(err)
		}
		r.consumer = nil
		pause(r.ctx)
	}
	return nil, r.ctx.Err()
}

// receive gives the next message, or nil at the end of a batch. It reports false if messages may have been lost.
func (r *reader) receive() (jetstream.Msg, bool) {
	if r.batch == nil && r.fetch() != nil {
		return nil, false
	}
	msg, more := <-r.batch.Messages()
	if more {
		if metadata, err := msg.Metadata(); err == nil && r.source.accept(metadata) {
			return msg, true
		}
	}
	ok := !more && r.batch.Error() == nil && r.client.conn.Stats().Reconnects == r.reconnects
	r.endFetch()
	r.batch = nil
	return nil, ok
}

func (r *reader) fetch() error {
	ctx, cancel := context.WithTimeout(r.ctx, fetchTimeout)
	batch, err := r.consumer.Fetch(r.source.batchSize(), jetstream.FetchContext(ctx), jetstream.FetchHeartbeat(fetchHeartbeat))
	if err != nil {
		cancel()
		return err
	}
	r.batch, r.endFetch = batch, cancel
	return nil
}

func (r *reader) fail(err error) error {
	r.close()
	return fmt.Errorf("freshet: cannot read %s: %w", r.stream, err)
}
