package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

const (
	firstPause = 20 * time.Millisecond
	maxPause   = 2 * time.Second
	// briefOutage and briefStall are how long a call under WithoutWaiting tolerates failures, and silence.
	briefOutage, briefStall = 2 * time.Second, connectTimeout + time.Second
	// linger is how long a write may outlive its context.
	linger = 2 * time.Second
)

type withoutWaitingKey struct{}

// WithoutWaiting returns a context under which a call gives up on any outage within
// a few seconds, with ErrUnreachable. It suits clean-up that can be done later.
// Unlike a deadline, it does not limit work that is making progress.
func WithoutWaiting(ctx context.Context) context.Context {
	return context.WithValue(ctx, withoutWaitingKey{}, true)
}

func isWithoutWaiting(ctx context.Context) bool { return ctx.Value(withoutWaitingKey{}) != nil }

// retry repeats a request until the store answers it, and explains a failure.
func (s *S3) retry(ctx context.Context, at job.Location, try func() error) error {
	meter := meterOf(ctx)
	meter.beginWait()
	defer meter.endWait(requestBytes)
	began, cause := time.Now(), "it has not answered"
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, maxPause) {
		err := s.send(ctx, at, try)
		if err != nil && ctx.Err() != nil {
			break
		}
		if !isOutage(err) {
			s.reportOutage(nil)
			return locate(at, s.explain(err))
		}
		cause = s.describe(err)
		switch patience := s.patience(ctx, err); {
		case patience == 0:
			s.reportOutage(fmt.Errorf("%s: %s", s.endpoint, cause))
		case time.Since(began)+pause > patience:
			return fmt.Errorf("%s: the store at %s %w (%s): check %s", at, s.endpoint, ErrUnreachable, cause, s.config.endpointVariable())
		}
		_ = sleep.For(ctx, pause/2+rand.N(pause/2))
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) && !s.guard.hasAnswered() {
		return fmt.Errorf("%s: %w while waiting for the store at %s (%s)", at, context.Cause(ctx), s.endpoint, cause)
	}
	return locate(at, ctx.Err())
}

// patience returns how long to keep trying after a failure, or zero for as long as ctx lives.
func (s *S3) patience(ctx context.Context, failure error) time.Duration {
	if _, busy := errors.AsType[busyError](failure); busy {
		s.seenBusy.Store(true)
	}
	_, hasDeadline := ctx.Deadline()
	switch {
	case isWithoutWaiting(ctx):
		return briefOutage
	case hasDeadline, s.seenBusy.Load(), s.guard.hasAnswered():
		return 0
	}
	return s.config.Patience
}

// send makes one try with fresh credentials. If the store answers that the bucket is in
// another region, or refuses credentials that may have been replaced, it tries again at once.
func (s *S3) send(ctx context.Context, at job.Location, try func() error) error {
	if !s.guard.hasAnswered() {
		defer s.reportSlowStart(ctx)()
	}
	bucket, _ := at.BucketKey()
	for followed, reloaded := false, false; ; {
		if err := s.keys.renew(ctx); err != nil {
			return err
		}
		err := try()
		switch response := answer(err); {
		case !reloaded && refusesCredentials(response) && s.keys.forget():
			reloaded = true
		case !followed && s.regions.follow(bucket, response):
			followed = true
		default:
			return err
		}
	}
}

// retryWrite lets a try that is under way finish when ctx ends. A write that
// was cut off might still take effect after its caller had cleaned up.
func (s *S3) retryWrite(ctx context.Context, at job.Location, try func(context.Context) error) error {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(linger, cancel) })()
	return s.retry(ctx, at, func() error { return try(lingering) })
}

// reportSlowStart reports an outage every second until the store's first answer, so that
// a user need not wait for the stall timeout to learn why nothing happens. Later
// requests are not reported like this, since some rightly take long.
func (s *S3) reportSlowStart(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			if !s.guard.hasAnswered() {
				s.reportOutage(fmt.Errorf("%s has not answered yet", s.endpoint))
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

func (s *S3) reportOutage(err error) {
	if s.config.OnOutage == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil || s.down {
		s.down = err != nil
		s.config.OnOutage(err)
	}
}
