package duesource

import (
	"context"
	"errors"

	freshet "freshet.dev/client-go"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Request is a request whose time has come.
type Request struct {
	freshet.Request
	// MessageID is the same when one request is delivered again. Store it with work that must not be done twice.
	MessageID string
}

type requestsKey struct{}

// RequestsFrom gives a wrapped reconciler the requests that it is serving, in the order in which they arrived. There
// are none if something else caused the reconcile.
func RequestsFrom(ctx context.Context) []Request {
	requests, _ := ctx.Value(requestsKey{}).([]Request)
	return requests
}

// Wrap makes a request stay unacknowledged until each of its keys has had a reconcile that began after it and needs
// no retry. If the process ends before that, the next leader gets the request. Call it before the controller starts,
// and give the controller its result.
func (s *Source[Key]) Wrap(reconciler reconcile.TypedReconciler[Key]) reconcile.TypedReconciler[Key] {
	if s.pending == nil {
		s.pending = newPending[Key]()
	}
	return reconcile.TypedFunc[Key](func(ctx context.Context, key Key) (reconcile.Result, error) {
		requests, served := s.pending.begin(key)
		result, err := reconciler.Reconcile(context.WithValue(ctx, requestsKey{}, requests), key)
		if !needsRetry(result, err) {
			served()
		}
		return result, err
	})
}

// needsRetry takes RequeueAfter for the next poll. Requeue is deprecated, but some reconcilers still report a failure
// with it.
func needsRetry(result reconcile.Result, err error) bool {
	if err != nil {
		return !errors.Is(err, reconcile.TerminalError(nil))
	}
	return result.Requeue && result.RequeueAfter == 0
}
