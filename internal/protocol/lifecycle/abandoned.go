package lifecycle

import (
	"context"
	"errors"
	"fmt"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

var errAbandoned = errors.New("submit stopped before it had queued the whole job")

// KeepSubmitting sends submit's heartbeats by rewriting the job's status, until
// the job has left that state or ctx ends.
func (s System) KeepSubmitting(ctx context.Context, id job.ID) {
	for sleep.For(ctx, s.Queue.Timing().SubmitHeartbeat()) == nil {
		status, err := s.Queue.UpdateStatus(ctx, id, func(record *queue.Record[job.Status]) bool {
			return record.Value.State == job.Submitting
		})
		if err != nil || status.State != job.Submitting {
			return
		}
	}
}

// FailIfAbandoned fails a submitting job whose submit sends no more heartbeats,
// and returns the job's status either way.
func (s System) FailIfAbandoned(ctx context.Context, seen queue.Record[job.Status]) (job.Status, error) {
	if seen.Value.State != job.Submitting {
		return seen.Value, nil
	}
	now, err := s.Queue.AwaitStatusChange(ctx, seen)
	if err != nil || now.Revision != seen.Revision {
		return now.Value, err
	}
	return s.stop(ctx, seen.Value.Spec.ID, job.Failed, errAbandoned, func(record *queue.Record[job.Status]) bool {
		return record.Revision == seen.Revision
	})
}

// AwaitSubmitted waits until a job no longer depends on its submit. If that has died, there
// may be no task that makes an autoscaler start a worker, and so nobody else to end the job.
func (s System) AwaitSubmitted(ctx context.Context, id job.ID) error {
	for {
		record, err := s.Queue.Status(ctx, id)
		if err != nil || record.Value.State != job.Submitting {
			return err
		}
		switch _, err := s.FailIfAbandoned(ctx, record); {
		case errors.Is(err, queue.ErrDenied): // this user may not record the failure
			return fmt.Errorf("submit stopped before it had queued the whole of job %s", id)
		case err != nil:
			return err
		}
	}
}

// Reserve reserves a job's destination, and takes it over from a job that has
// ended or been abandoned without giving it up.
func (s System) Reserve(ctx context.Context, spec job.Spec) (destination.Reservation, error) {
	for {
		reservation, refusal := s.Destination(spec).Reserve(ctx)
		held, ok := errors.AsType[destination.HeldError](refusal)
		if !ok {
			return reservation, refusal
		}
		record, err := s.Queue.Status(ctx, held.By)
		holder := record.Value
		if err == nil {
			holder, err = s.FailIfAbandoned(ctx, record)
		}
		switch {
		case errors.Is(err, queue.ErrNoJob):
		case errors.Is(err, job.ErrNewerFormat):
			return reservation, refusal
		case err != nil:
			return reservation, err
		case holder.State.Ended():
			_ = s.End(ctx, holder) // The sweep tries again.
		default:
			return reservation, refusal
		}
		if err := s.Queue.ReleaseClaim(ctx, held.Out, held.By); err != nil {
			return reservation, err
		}
	}
}
