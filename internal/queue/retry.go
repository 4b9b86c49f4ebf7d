package queue

import (
	"context"
	"errors"
	"time"

	"github.com/wordmill/wordmill/internal/support/sleep"
)

// errNotYet makes retry try again without reporting an outage, because NATS is well.
var errNotYet = errors.New("not settled yet")

// waitFor makes retry try again, and gives the reason to report meanwhile.
type waitFor struct{ error } //nolint:errname // It is an instruction to retry, and never leaves it.

// maxTimeout is the longest that one try waits, and so the most time that a lost request costs.
const maxTimeout = 10 * time.Second

// retry repeats a request until NATS gives a final answer or ctx ends. An error
// from NATS comes back with its cause and a way out, and still matches errors.Is.
func (q *Queue) retry(ctx context.Context, request func(context.Context) error) error {
	wait := q.outage.newWait()
	defer wait.end(ctx)
	timeout := q.Timing().RequestTimeout()
	for delay := 5 * time.Millisecond; ; delay = min(2*delay, q.Timing().maxRetryDelay()) {
		denial := q.denial.Load()
		tryCtx, cancel := context.WithTimeout(ctx, timeout)
		err := request(tryCtx)
		if tryCtx.Err() != nil {
			timeout = min(2*timeout, maxTimeout) // Otherwise the answer of a slow server would always come too late.
		}
		cancel()
		switch {
		case err == nil:
			return nil
		case !transient(err):
			return q.explain(err)
		case ctx.Err() != nil:
			return wait.interrupted(ctx)
		case q.denial.Load() != denial:
			// The server never answers a forbidden request. It sends a separate error on the connection.
			return q.explain(*q.denial.Load())
		case !errors.Is(err, errNotYet):
			wait.note(q.explainWait(err))
		}
		if sleep.For(ctx, delay) != nil {
			return wait.interrupted(ctx)
		}
	}
}

// ignore returns nil for an expected error, and any other error as it is.
func ignore(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}
