package lifecycle

import (
	"context"
	"errors"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
)

var errAbandoned = errors.New("submit stopped before it had queued the whole job")

// KeepSubmitting shows that submit is alive by rewriting the job's status,
// until the job has left that state or ctx ends.
func (s System) KeepSubmitting(ctx context.Context, id job.ID) {
	for {
		select {
		case <-time.After(s.Queue.Lease() / 10):
		case <-ctx.Done():
			return
		}
		status, err := s.Queue.UpdateStatus(ctx, id, func(record *queue.Record[job.Status]) bool {
			return record.Value.State == job.Submitting
		})
		if err != nil || status.State != job.Submitting {
			return
		}
	}
}

// FailIfAbandoned fails a submitting job whose status then stays untouched for
// a while, and returns its status either way. It watches instead of comparing
// times, so that an outage of NATS is not mistaken for the death of submit.
func (s System) FailIfAbandoned(ctx context.Context, seen queue.Record[job.Status]) (job.Status, error) {
	if seen.Value.State != job.Submitting {
		return seen.Value, nil
	}
	const looks = 6
	id := seen.Value.Spec.ID
	for range looks {
		select {
		case <-time.After(s.Queue.Lease() / 10):
		case <-ctx.Done():
			return seen.Value, context.Cause(ctx)
		}
		if now, err := s.Queue.Status(ctx, id); err != nil || now.Revision != seen.Revision {
			return now.Value, err
		}
	}
	return s.stop(ctx, id, job.Failed, errAbandoned, func(record *queue.Record[job.Status]) bool {
		return record.Revision == seen.Revision
	})
}
