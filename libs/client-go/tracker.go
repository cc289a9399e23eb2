package freshet

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	watcherSource   = "freshet/watcher"
	schedulerSource = "freshet/scheduler"
)

// tracker finds the answer to one message among the events.
type tracker interface {
	// see takes the Seq of the message's receipt, and the next event.
	see(seq uint64, event Event)
	isOver() bool
	// failure says what is wrong with the answer, if anything.
	failure() (Outcome, error)
}

// requeueTracker follows a request. Each match has a ticket, which is the position of its work in the queue, and
// each answer says up to which position it serves. That holds when requests were merged, and needs no clock.
type requeueTracker struct {
	request  Request
	progress func(object ObjectResult, done, count int)

	isMatched, isCancelled bool
	tickets                map[ObjectRef]uint64
	// early has the answers that overtook the event that says who matched.
	early   map[ObjectRef]ObjectResult
	answers []ObjectResult
}

func newRequeueTracker(request Request) *requeueTracker {
	return &requeueTracker{request: request, tickets: map[ObjectRef]uint64{}, early: map[ObjectRef]ObjectResult{}}
}

func (t *requeueTracker) see(seq uint64, event Event) {
	switch {
	case event.Object != nil && event.Object.Lagging && (t.request.Version != "" || t.request.ExpectChange):
		// The answer comes when the repeats end.
	case event.Object != nil && t.isMatched:
		t.answer(ObjectResult{event.Type, *event.Object})
	case event.Object != nil && event.Object.Served > 0:
		t.early[event.Object.ObjectRef] = ObjectResult{event.Type, *event.Object}
	case event.Cancelled != nil && event.Source == schedulerSource && t.isRemovedBy(*event.Cancelled, seq):
		t.isCancelled = true
	// freshet cosi sends a matched event of its own, for which there are no tickets.
	case event.Matched != nil && event.Matched.Seq == seq && event.Source == watcherSource && !t.isMatched:
		for _, match := range event.Matched.Objects {
			t.tickets[match.ObjectRef] = match.Ticket
		}
		if event.Type == EventMatched {
			t.isMatched = true
			for _, object := range t.early {
				t.answer(object)
			}
		}
	}
}

// isRemovedBy is false for a cancel that is earlier in the stream, or comes after the match. That one removed
// another request of this timerId.
func (t *requeueTracker) isRemovedBy(cancel CancelledData, seq uint64) bool {
	isSameTimer := cancel.TimerID == t.request.TimerID && cancel.Namespace == t.request.Namespace
	return isSameTimer && cancel.Count > 0 && cancel.Seq > seq && !t.isMatched
}

func (t *requeueTracker) answer(object ObjectResult) {
	if ticket, isPending := t.tickets[object.ObjectRef]; !isPending || object.Served < ticket {
		return
	}
	delete(t.tickets, object.ObjectRef)
	t.answers = append(t.answers, object)
	if t.progress != nil {
		t.progress(object, len(t.answers), len(t.answers)+len(t.tickets))
	}
}

func (t *requeueTracker) isOver() bool { return t.isCancelled || t.isMatched && len(t.tickets) == 0 }

func (t *requeueTracker) failure() (Outcome, error) {
	if t.isCancelled {
		return OutcomeCancelled, errors.New("a cancel removed it before its time")
	}
	if len(t.answers) == 0 {
		return OutcomeUnmatched, errors.New("no object has that target")
	}
	failed := slices.DeleteFunc(slices.Clone(t.answers), ObjectResult.Succeeded)
	if len(failed) == 0 {
		return "", nil
	}
	return OutcomeFailed, fmt.Errorf("%d of %d did not sync, first %s: %s: %s",
		len(failed), len(t.answers), failed[0].ObjectRef, failed[0].Reason, failed[0].Message)
}

func (t *requeueTracker) result(requestID string) Result {
	byName := func(a, b ObjectRef) int { return strings.Compare(a.String(), b.String()) }
	return Result{RequestID: requestID, Objects: t.answers, Pending: slices.SortedFunc(maps.Keys(t.tickets), byName)}
}

// cancelTracker follows a cancel.
type cancelTracker struct {
	isAnswered, removed bool
}

func (t *cancelTracker) see(seq uint64, event Event) {
	if event.Cancelled != nil && event.Cancelled.Seq == seq && event.Source == schedulerSource {
		t.isAnswered, t.removed = true, event.Cancelled.Count > 0
	}
}

func (t *cancelTracker) isOver() bool { return t.isAnswered }

func (t *cancelTracker) failure() (Outcome, error) { return "", nil }
