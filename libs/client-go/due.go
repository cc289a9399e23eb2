package freshet

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

const (
	// A request that waits for its retry counts among these, and must not block the others.
	maxDueInFlight = 10_000
	maxRetryDelay  = time.Minute
)

// DueOptions say whose requests these are.
type DueOptions struct {
	// Durable is your controller's name. Its replicas share the requests, and none is missed while all are down,
	// for 24 hours.
	Durable string
	// Since is where to begin the first time. The default is now.
	Since time.Time
}

// DueStream gives the requests whose time has come, at least once. It is not safe for concurrent use, but its
// deliveries are.
type DueStream struct {
	reader *reader
}

// Delivery is a request that is yours until you call Ack or Retry, or the stream ends.
type Delivery struct {
	Request Request
	// MessageID is the same when one request is delivered again, and for no other, even of the same RequestID.
	MessageID string

	held     *heldMsg
	attempts uint64
}

// Due consumes freshet.due until ctx ends or the stream is closed. It gives every request, whatever its target.
// For controller-runtime, use package duesource.
func (c *Client) Due(ctx context.Context, options DueOptions) (*DueStream, error) {
	if err := checkDurable(options.Durable); err != nil {
		return nil, err
	}
	consumer := &durable{name: options.Durable, since: options.Since, maxInFlight: maxDueInFlight}
	reader, err := c.openReader(ctx, dueStream, consumer)
	if err != nil {
		return nil, err
	}
	return &DueStream{reader}, nil
}

// Next waits for the next request, and fails as [EventStream.Next] does.
func (s *DueStream) Next() (*Delivery, error) {
	for {
		msg, err := s.reader.next()
		if err != nil {
			return nil, err
		}
		var request *Request
		metadata, err := msg.Metadata()
		if err != nil || json.Unmarshal(msg.Data(), &request) != nil || request == nil {
			// It is no request, and would be none the next time either.
			_ = msg.Ack()
			continue
		}
		return &Delivery{
			Request:   *request,
			MessageID: fmt.Sprintf("%d-%d", metadata.Timestamp.UnixMilli(), metadata.Sequence.Stream),
			held:      hold(s.reader.ctx, msg),
			attempts:  metadata.NumDelivered,
		}, nil
	}
}

// Close ends the stream. The requests that were not acknowledged go to another replica, or to the next run.
func (s *DueStream) Close() { s.reader.close() }

// Ack says that the request has been served, or does not concern you.
func (d *Delivery) Ack() { d.held.ack() }

// Retry makes the request come again, after a pause that grows from a second to a minute.
func (d *Delivery) Retry() {
	d.held.nak(min(500*time.Millisecond<<min(d.attempts, 10), maxRetryDelay))
}
