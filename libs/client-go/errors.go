package freshet

import (
	"errors"
	"fmt"
	"net/url"
)

// The reasons why NATS did not do something, classed by remedy. Test for them with [errors.Is].
var (
	// ErrUnavailable means that trying again may help.
	ErrUnavailable = errors.New("NATS is unavailable")
	// ErrFull means that Freshet is behind or stopped, so wait longer before trying again.
	ErrFull = errors.New("NATS is full")
	// ErrForbidden means that the NATS user lacks a right, so trying again cannot help.
	ErrForbidden = errors.New("NATS forbids it")
)

// InvalidRequestError means that a request or an option is wrong, and that nothing was sent.
type InvalidRequestError struct {
	// Problem names the cause and the remedy.
	Problem string
}

func (e *InvalidRequestError) Error() string { return "freshet: " + e.Problem }

func invalid(format string, args ...any) error {
	return &InvalidRequestError{Problem: fmt.Sprintf(format, args...)}
}

// NotStoredError means that NATS did not acknowledge a request or a cancel. It may have arrived all the same.
type NotStoredError struct {
	// IdempotencyKey makes it safe to send the request again, through [WithIdempotencyKey]. It is empty if
	// a wait failed before it had sent anything.
	IdempotencyKey string
	// Err wraps [ErrUnavailable], [ErrFull] or [ErrForbidden], and the context's error if that has ended.
	Err error
}

func (e *NotStoredError) Error() string {
	return "freshet: the request was not stored: " + e.Err.Error()
}

func (e *NotStoredError) Unwrap() error { return e.Err }

// Outcome says why a wait did not end well.
type Outcome string

const (
	// OutcomeFailed means that a match failed, is suspended, was deleted or is still expired.
	OutcomeFailed Outcome = "failed"
	// OutcomeUnmatched means that nothing matched.
	OutcomeUnmatched Outcome = "unmatched"
	// OutcomeRejected means that the scheduler refused the message.
	OutcomeRejected Outcome = "rejected"
	// OutcomeCancelled means that a cancel removed the request before its time.
	OutcomeCancelled Outcome = "cancelled"
	// OutcomeTimeout means that the wait ended before the answer came. The request still stands.
	OutcomeTimeout Outcome = "timeout"
)

// WaitError means that a request or a cancel was stored, and is not known to have succeeded.
type WaitError struct {
	RequestID string
	Outcome   Outcome
	// Err gives the details. With [OutcomeTimeout] it wraps what ended the wait, usually the context's error.
	Err error
}

func (e *WaitError) Error() string {
	return fmt.Sprintf("freshet: request %q: %s: %v", e.RequestID, e.Outcome, e.Err)
}

func (e *WaitError) Unwrap() error { return e.Err }

func connectError(err error) error {
	// The parser's error repeats the URL, which may hold a password.
	if _, ok := errors.AsType[*url.Error](err); ok {
		return invalid("the URL is wrong; write it like nats://freshet-nats.freshet:4222, with any password percent-encoded")
	}
	return fmt.Errorf("freshet: cannot connect to NATS: %w", err)
}
