package freshet

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// eachFixture runs a test for each case of a file that the TypeScript client's tests read too.
func eachFixture[Case any](t *testing.T, file string, test func(*testing.T, Case)) {
	text, err := os.ReadFile("../client/fixtures/" + file)
	if err != nil {
		t.Fatal(err)
	}
	for name, fixture := range decoded[map[string]Case](t, text) {
		t.Run(name, func(t *testing.T) { test(t, fixture) })
	}
}

func decoded[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func wantJSON(t *testing.T, got any, want json.RawMessage) {
	t.Helper()
	text, _ := json.Marshal(got)
	if !reflect.DeepEqual(decoded[any](t, text), decoded[any](t, want)) {
		t.Errorf("got %s, want %s", text, want)
	}
}

func mustDecodeEvent(t *testing.T, body []byte) Event {
	t.Helper()
	event, ok := decodeEvent(body)
	if !ok {
		t.Fatalf("%s is taken for no event", body)
	}
	return event
}

func TestMessageFixtures(t *testing.T) {
	type fixture struct {
		Requeue *Request
		Cancel  *struct{ TimerID, Namespace, Reason, Requester, RequestID string }
		Sent    json.RawMessage
		Problem string
	}
	eachFixture(t, "messages.json", func(t *testing.T, f fixture) {
		var got message
		var err error
		if f.Cancel != nil {
			got, err = CancelRequest(*f.Cancel).encode()
		} else {
			got, err = f.Requeue.encode(time.Now())
		}

		if f.Problem != "" {
			if refusal, ok := errors.AsType[*InvalidRequestError](err); !ok || !strings.Contains(refusal.Problem, f.Problem) {
				t.Errorf("got %v, want the problem %q", err, f.Problem)
			}
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		// One time has several spellings, so the time is compared apart from the rest.
		sent, want := decoded[map[string]any](t, got.body), decoded[map[string]any](t, f.Sent)
		text, _ := sent["at"].(string)
		if at, err := time.Parse(time.RFC3339, text); err == nil {
			sent["at"] = at.Format("2006-01-02T15:04:05.000Z07:00")
		}
		if !reflect.DeepEqual(sent, want) {
			t.Errorf("got %s, want %s", got.body, f.Sent)
		}
	})
}

func TestIdempotencyKeyFixtures(t *testing.T) {
	eachFixture(t, "idempotency-keys.json", func(t *testing.T, f struct{ Key, Header string }) {
		if got := (message{}).natsMsg(f.Key).Header.Get(jetstream.MsgIDHeader); got != f.Header {
			t.Errorf("got %q, want %q", got, f.Header)
		}
	})
}

func TestEventFixtures(t *testing.T) {
	eachFixture(t, "events.json", func(t *testing.T, body json.RawMessage) {
		event := mustDecodeEvent(t, body)
		all := []any{event.Object, event.Matched, event.Cancelled, event.Rejected}
		data := slices.DeleteFunc(all, func(data any) bool { return reflect.ValueOf(data).IsNil() })
		wantJSON(t, map[string]any{
			"specversion": "1.0", "datacontenttype": "application/json",
			"id": event.ID, "source": event.Source, "type": "dev.freshet." + event.Type, "time": event.Time, "data": data[0],
		}, body)
	})
}

func TestWaitFixtures(t *testing.T) {
	type fixture struct {
		Requeue           *Request
		Seq               uint64
		Events            []json.RawMessage
		Outcome           Outcome
		Answered, Pending []string
	}
	eachFixture(t, "waits.json", func(t *testing.T, f fixture) {
		events := func() (Event, error) {
			if len(f.Events) == 0 {
				return Event{}, context.DeadlineExceeded
			}
			event := mustDecodeEvent(t, f.Events[0])
			f.Events = f.Events[1:]
			return event, nil
		}
		tracker := newRequeueTracker(*f.Requeue)
		err := follow(Receipt{RequestID: f.Requeue.RequestID, Seq: f.Seq}, tracker, events)

		outcome := Outcome("synced")
		if failure, ok := errors.AsType[*WaitError](err); ok {
			outcome = failure.Outcome
		}
		var answered, pending []string
		for _, object := range tracker.result("").Objects {
			answered = append(answered, object.Name)
		}
		for _, object := range tracker.result("").Pending {
			pending = append(pending, object.Name)
		}
		if outcome != f.Outcome || !slices.Equal(answered, f.Answered) || !slices.Equal(pending, f.Pending) {
			t.Errorf("got %s, with %q answered and %q pending", outcome, answered, pending)
		}
	})
}

func TestRequestsThatNoFixtureCanHoldAreRefused(t *testing.T) {
	for problem, request := range map[string]Request{
		"not UTF-8":           {ID: "account-\xff"},
		"over 400 days ahead": {ID: "a", At: time.Unix(1<<40, 0)},
		"shorten it":          {ID: "a", Reason: strings.Repeat("x", maxAmendedBytes)},
	} {
		if _, err := request.encode(time.Now()); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("got %v, want %q", err, problem)
		}
	}
}

func TestEventFilters(t *testing.T) {
	changed := Event{Type: EventChanged, Object: &ObjectData{ObjectRef: ObjectRef{"SecretSync", "shop", "db"}}}
	rejected := Event{Type: EventRejected, Rejected: &RejectedData{}}
	for _, test := range []struct {
		options           EventOptions
		changed, rejected bool
	}{
		{EventOptions{}, true, true},
		{EventOptions{Types: []EventType{EventRejected}}, false, true},
		{EventOptions{Kind: "secretsync", Namespace: "shop", Name: "db"}, true, false},
		{EventOptions{Kind: "Bucket"}, false, false},
		{EventOptions{Namespace: "other"}, false, false},
		{EventOptions{Name: "other"}, false, false},
	} {
		if test.options.match(changed) != test.changed || test.options.match(rejected) != test.rejected {
			t.Errorf("%+v does not hold", test)
		}
	}
}
