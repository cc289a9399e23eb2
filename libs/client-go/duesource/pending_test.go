package duesource

import (
	"errors"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func TestARequestWaitsForEachOfItsKeys(t *testing.T) {
	pending, acks := newPending[string](), 0
	_, earlier := pending.begin("a")
	pending.add([]string{"a", "b", "b"}, Request{}, func() { acks++ })
	earlier()

	requests, served := pending.begin("b")
	served()
	if len(requests) != 1 || acks != 0 {
		t.Fatalf("b got %d requests, and %d were acknowledged before a had served them", len(requests), acks)
	}
	_, served = pending.begin("a")
	served()
	if acks != 1 || len(pending.byKey) != 0 {
		t.Errorf("got %d acknowledgements, and %v is left", acks, pending.byKey)
	}
}

func TestAKeyHoldsOnlyItsNewestRequests(t *testing.T) {
	pending, acks := newPending[string](), 0
	pending.add([]string{"a"}, Request{MessageID: "oldest"}, func() { acks++ })
	_, served := pending.begin("a")
	for range maxPerKey {
		pending.add([]string{"a"}, Request{}, func() { t.Error("a newer request was acknowledged") })
	}
	if requests, _ := pending.begin("a"); len(requests) != maxPerKey || requests[0].MessageID == "oldest" || acks != 1 {
		t.Errorf("got %d requests and %d acknowledgements", len(requests), acks)
	}
	if served(); acks != 1 {
		t.Errorf("got %d acknowledgements", acks)
	}
}

func TestWhichResultsNeedARetry(t *testing.T) {
	failure := errors.New("the backend is down")
	for _, test := range []struct {
		result reconcile.Result
		err    error
		want   bool
	}{
		{want: false},
		{result: reconcile.Result{RequeueAfter: time.Hour}, want: false},
		{result: reconcile.Result{Requeue: true}, want: true},
		{err: failure, want: true},
		{err: reconcile.TerminalError(failure), want: false},
	} {
		if needsRetry(test.result, test.err) != test.want {
			t.Errorf("%+v does not hold", test)
		}
	}
}
