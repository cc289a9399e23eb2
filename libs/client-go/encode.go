package freshet

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	maxMessageBytes = 16 * 1024
	// A message with this header may be longer, so that a requestId from the client does not count against the caller.
	amendedHeader   = "Freshet-Amended"
	maxAmendedBytes = maxMessageBytes + 512
)

// message is a request or a cancel that is ready to be sent.
type message struct {
	requestID string
	body      []byte
}

func (r Request) encode(now time.Time) (message, error) {
	if err := r.validate(now); err != nil {
		return message{}, err
	}
	r.RequestID = cmp.Or(r.RequestID, rand.Text())
	// Freshet counts in milliseconds, and rounds up so that it is never early.
	r.At = r.At.UTC().Add(time.Millisecond - 1).Truncate(time.Millisecond)
	if !r.At.After(time.Unix(0, 0)) {
		r.At = time.Time{}
	}
	// The tags of Request read freshet.due, where these two are strings. On freshet.requeue they are booleans.
	return newMessage(r.RequestID, struct {
		Request
		Rotate       bool `json:"rotate,omitempty"`
		ExpectChange bool `json:"expectChange,omitempty"`
	}{r, r.Rotate, r.ExpectChange})
}

func (r CancelRequest) encode() (message, error) {
	if err := r.validate(); err != nil {
		return message{}, err
	}
	r.RequestID = cmp.Or(r.RequestID, rand.Text())
	return newMessage(r.RequestID, r)
}

func newMessage(requestID string, fields any) (message, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	// Each escaped character would count six times against the limit.
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(fields); err != nil {
		return message{}, invalid("%v", err)
	}
	body := bytes.TrimSpace(buffer.Bytes())
	if len(body) > maxAmendedBytes {
		return message{}, invalid("the message has %d bytes; shorten it to at most %d", len(body), maxMessageBytes)
	}
	return message{requestID, body}, nil
}

func (m message) natsMsg(idempotencyKey string) *nats.Msg {
	msg := nats.NewMsg(requeueSubject)
	msg.Data = m.body
	msg.Header.Set(jetstream.MsgIDHeader, escapeKey(idempotencyKey))
	if len(m.body) > maxMessageBytes {
		msg.Header.Set(amendedHeader, "true")
	}
	return msg
}

var asURIComponent = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

// escapeKey makes a key safe in a header. It gives what JavaScript's encodeURIComponent does, so that a key means
// the same to both clients and to the gateway.
func escapeKey(key string) string {
	return asURIComponent.Replace(url.QueryEscape(key))
}
