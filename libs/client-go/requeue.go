package freshet

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Receipt says that NATS has stored a request or a cancel.
type Receipt struct {
	RequestID string
	// Seq is its position in JetStream.
	Seq uint64
	// Duplicate means that one with this idempotency key was stored before, so this one was not stored again.
	Duplicate bool
}

// SendOption is an option of [Client.Requeue] and [Client.Cancel].
type SendOption func(*sendOptions)

type sendOptions struct {
	idempotencyKey string
}

// WithIdempotencyKey makes the messages with this key count as one for ten minutes, so a move or a cancel needs a
// key of its own. The default is a new key, which covers the retries of one call.
func WithIdempotencyKey(key string) SendOption {
	return func(options *sendOptions) { options.idempotencyKey = key }
}

// Requeue returns once NATS has stored the request, from when on it is certain to be served. It retries until
// the deadline of ctx, or for ten seconds if there is none.
//
// The error is an [*InvalidRequestError] or a [*NotStoredError].
func (c *Client) Requeue(ctx context.Context, request Request, options ...SendOption) (Receipt, error) {
	message, err := request.encode(time.Now())
	if err != nil {
		return Receipt{}, err
	}
	return c.send(ctx, message, options...)
}

// Cancel returns once NATS has stored the cancel, and retries and fails as [Client.Requeue] does. It is no error
// if no such request is pending.
func (c *Client) Cancel(ctx context.Context, request CancelRequest, options ...SendOption) (Receipt, error) {
	message, err := request.encode()
	if err != nil {
		return Receipt{}, err
	}
	return c.send(ctx, message, options...)
}

func (c *Client) send(ctx context.Context, message message, options ...SendOption) (Receipt, error) {
	var chosen sendOptions
	for _, option := range options {
		option(&chosen)
	}
	key := cmp.Or(chosen.idempotencyKey, rand.Text())

	ctx, cancel := withDefaultTimeout(ctx, defaultRetryTimeout)
	defer cancel()
	var ack *jetstream.PubAck
	err := c.retry(ctx, requeueSubject, func(ctx context.Context) (err error) {
		ack, err = c.js.PublishMsg(ctx, message.natsMsg(key), jetstream.WithRetryAttempts(0))
		return err
	})
	if err != nil {
		return Receipt{}, &NotStoredError{IdempotencyKey: key, Err: err}
	}
	return Receipt{RequestID: message.requestID, Seq: ack.Sequence, Duplicate: ack.Duplicate}, nil
}
