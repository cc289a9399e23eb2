package freshet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	defaultRetryTimeout = 10 * time.Second
	attemptTimeout      = 2 * time.Second
	retryPause          = 250 * time.Millisecond
)

// JetStream has one error code for all failures to store a message, so only the text tells these apart.
var limitReached = regexp.MustCompile(
	`maximum (messages|bytes) exceeded|maximum consumers limit|resource limits exceeded|insufficient resources`)

// retry repeats an exchange with NATS until it succeeds, cannot succeed, or ctx ends. The topic is a part of
// every subject that the exchange publishes on.
func (c *Client) retry(ctx context.Context, topic string, exchange func(context.Context) error) error {
	failure := ErrUnavailable
	for ctx.Err() == nil {
		err := c.attempt(ctx, topic, exchange)
		if err == nil || errors.Is(err, ErrForbidden) || c.conn.IsClosed() {
			return err
		}
		// An attempt that ctx cut short says less than the one before it.
		if ctx.Err() == nil {
			failure = err
		}
		pause(ctx)
	}
	return fmt.Errorf("%w (%w)", failure, ctx.Err())
}

func (c *Client) attempt(ctx context.Context, topic string, exchange func(context.Context) error) error {
	if c.conn.IsClosed() {
		return fmt.Errorf("%w: %w", ErrUnavailable, nats.ErrConnectionClosed)
	}
	// nats.go would buffer the message, and send it long after the caller was told that it was not stored.
	if !c.conn.IsConnected() {
		return fmt.Errorf("%w: there is no connection; try again", ErrUnavailable)
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()

	before := c.conn.LastError()
	if err := exchange(ctx); err != nil {
		return cmp.Or(c.forbiddenSince(before, topic), classify(err))
	}
	return nil
}

// forbiddenSince explains a missing reply, if a permission is the cause. NATS reports a violation to the
// connection, and leaves the request to time out.
func (c *Client) forbiddenSince(before error, topic string) error {
	violation := c.conn.LastError()
	if !errors.Is(violation, nats.ErrPermissionViolation) {
		return nil
	}
	text := violation.Error()
	// All requests of a connection share one subscription, so its refusal is reported only once.
	if strings.Contains(text, `Subscription to "`+cmp.Or(c.conn.Opts.InboxPrefix, "_INBOX")+".") {
		return fmt.Errorf("%w: %w; give this user's inbox prefix with nats.CustomInboxPrefix", ErrForbidden, violation)
	}
	// A user who may not delete its consumers can still read, and the server removes them later.
	if violation != before && strings.Contains(text, topic) && !strings.Contains(text, ".CONSUMER.DELETE.") {
		return fmt.Errorf("%w: %w; connect as a user that may", ErrForbidden, violation)
	}
	return nil
}

func classify(err error) error {
	switch {
	case limitReached.MatchString(err.Error()):
		return fmt.Errorf("%w: %w; try again later, and check that Freshet is running", ErrFull, err)
	case errors.Is(err, jetstream.ErrNoStreamResponse), errors.Is(err, jetstream.ErrStreamNotFound):
		return fmt.Errorf("%w: Freshet's streams do not exist; start any of its services", ErrUnavailable)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w: it did not answer; try again", ErrUnavailable)
	default:
		return fmt.Errorf("%w: %w; try again", ErrUnavailable, err)
	}
}

func pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(retryPause):
	}
}

// withDefaultTimeout gives ctx a deadline, unless the caller has chosen one.
func withDefaultTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, timeout)
}
