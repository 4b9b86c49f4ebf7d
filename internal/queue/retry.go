package queue

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// errNotYet asks for another try although NATS is well.
var errNotYet = errors.New("not settled yet")

// retry repeats a request until NATS gives a definite answer or ctx ends.
func (q *Queue) retry(ctx context.Context, request func(context.Context) error) error {
	for delay := 5 * time.Millisecond; ; delay = min(2*delay, q.config.Lease/10) {
		denial := q.denial.Load()
		tryCtx, cancel := context.WithTimeout(ctx, max(q.config.Lease/3, time.Second))
		err := request(tryCtx)
		cancel()
		switch {
		case err == nil || !transient(err):
			q.noteOutage(nil)
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case q.denial.Load() != denial:
			// The server does not answer a forbidden request; it complains on the side.
			return *q.denial.Load()
		case !errors.Is(err, errNotYet):
			q.noteOutage(err)
		}
		if err := pause(ctx, delay); err != nil {
			return err
		}
	}
}

func transient(err error) bool {
	if apiErr, ok := errors.AsType[*jetstream.APIError](err); ok {
		return apiErr.Code >= http.StatusInternalServerError && !refusals[apiErr.ErrorCode]
	}
	for _, passing := range []error{
		errNotYet, context.DeadlineExceeded, context.Canceled, nats.ErrTimeout, nats.ErrNoResponders,
		nats.ErrReconnectBufExceeded, nats.ErrConnectionReconnecting, nats.ErrDisconnected,
		jetstream.ErrNoStreamResponse,
	} {
		if errors.Is(err, passing) {
			return true
		}
	}
	return unreachable(err)
}

// refusals are the server errors that waiting does not cure.
var refusals = map[jetstream.ErrorCode]bool{
	jetstream.JSErrCodeJetStreamNotEnabled:           true,
	jetstream.JSErrCodeJetStreamNotEnabledForAccount: true,
	codeReplicasNeedCluster:                          true,
	codeInvalidStreamConfig:                          true,
	codeDeleteFailed:                                 true,
}

// Server error codes that the client library has no names for.
const (
	codeInvalidStreamConfig jetstream.ErrorCode = 10052
	codeDeleteFailed        jetstream.ErrorCode = 10057
	codeReplicasNeedCluster jetstream.ErrorCode = 10074
	codeWriteInFlight       jetstream.ErrorCode = 10164
)

// lostRace reports whether a conditional write found that another came first.
func lostRace(err error) bool {
	apiErr, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (apiErr.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || apiErr.ErrorCode == codeWriteInFlight)
}

func (q *Queue) noteOutage(err error) {
	wasDown := q.down.Swap(err != nil)
	switch {
	case q.config.OnOutage == nil:
	case errors.Is(err, nats.ErrReconnectBufExceeded): // the client's way to say that it has no link
		q.config.OnOutage(fmt.Errorf("NATS at %s does not answer: the connection is lost", q.config.hosts()))
	case err != nil:
		q.config.OnOutage(fmt.Errorf("NATS at %s does not answer: %w", q.config.hosts(), err))
	case wasDown:
		q.config.OnOutage(nil)
	}
}

func pause(ctx context.Context, delay time.Duration) error {
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
