package freshet

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// EventOptions choose the events to follow. The zero value means all, from now on.
type EventOptions struct {
	// Types lets only these through.
	Types []EventType
	// Kind, Namespace and Name let through only events about objects, and only those that match.
	Kind, Namespace, Name string
	// Since first replays what has happened since then.
	Since time.Time
	// Durable goes on where the last stream of this name stopped. Since then applies only the first time. An event
	// counts as read when Next is called again, so the one in hand when the stream ends comes again.
	Durable string
}

// EventStream gives events at least once and in order. It is not safe for concurrent use: to end it from another
// goroutine, cancel its context.
type EventStream struct {
	options EventOptions
	reader  *reader
	// inHand is the last event of a durable stream.
	inHand *heldMsg
}

// Events follows the events until ctx ends or the stream is closed. No event that happens after it has returned
// is missed, also across an outage of NATS.
func (c *Client) Events(ctx context.Context, options EventOptions) (*EventStream, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	var consumer consumerSource = &ephemeral{subject: options.subject(), since: options.Since}
	if options.Durable != "" {
		consumer = &durable{name: options.Durable, since: options.Since, maxInFlight: 1}
	}
	reader, err := c.openReader(ctx, eventsStream, consumer)
	if err != nil {
		return nil, err
	}
	return &EventStream{options: options, reader: reader}, nil
}

// Next waits for the next event, through any outage. Its error is final: the context's, [ErrForbidden], or
// that the connection was closed.
func (s *EventStream) Next() (Event, error) {
	for {
		if s.inHand != nil {
			s.inHand.ack()
			s.inHand = nil
		}
		msg, err := s.reader.next()
		if err != nil {
			return Event{}, err
		}
		if s.options.Durable != "" {
			s.inHand = hold(s.reader.ctx, msg)
		}
		if event, ok := decodeEvent(msg.Data()); ok && s.options.match(event) {
			return event, nil
		}
	}
}

// Close ends the stream. Unless that is durable, it leaves no consumer on the server.
func (s *EventStream) Close() {
	s.reader.close()
	if s.inHand != nil {
		s.inHand.nak(0)
	}
}

// validate refuses a filter that nothing can match, which would look like a quiet cluster.
func (o EventOptions) validate() error {
	if slices.ContainsFunc(o.Types, func(t EventType) bool { return strings.Contains(string(t), ".") }) {
		return invalid("give types without dev.freshet., as in freshet.EventChanged")
	}
	if o.Durable != "" {
		if err := checkDurable(o.Durable); err != nil {
			return err
		}
	}
	return namespaceName.check("namespace", o.Namespace)
}

// subject lets the broker do as much of the filtering as one subject can.
func (o EventOptions) subject() string {
	if o.Namespace == "" {
		return eventsSubject + ".>"
	}
	return eventsSubject + ".*.*." + o.Namespace + ".>"
}

func (o EventOptions) match(event Event) bool {
	if len(o.Types) > 0 && !slices.Contains(o.Types, event.Type) {
		return false
	}
	object := event.Object
	if object == nil {
		return o.Kind == "" && o.Namespace == "" && o.Name == ""
	}
	return strings.EqualFold(cmp.Or(o.Kind, object.Kind), object.Kind) &&
		cmp.Or(o.Namespace, object.Namespace) == object.Namespace &&
		cmp.Or(o.Name, object.Name) == object.Name
}
