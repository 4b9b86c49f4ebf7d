package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
)

// Await waits for the end of the job that has an ID or a key, and calls show meanwhile.
// It needs no store, and only the right to read from NATS. If ctx ends, the job goes on.
func Await(ctx context.Context, q *queue.Queue, idOrKey string, show func(Progress)) (job.Status, error) {
	c := Client{System: lifecycle.System{Queue: q}}
	status, err := q.Find(ctx, idOrKey)
	if err != nil {
		return status, err
	}
	spec := status.Spec
	if err := c.AwaitSubmitted(ctx, spec.ID); err != nil {
		return status, err
	}
	status, err = c.Follow(ctx, spec.ID, show)
	if !errors.Is(err, queue.ErrDenied) || !spec.Overdue() {
		return status, err
	}
	// This user may not record the failure, but no worker starts to publish past the deadline.
	record, err := q.Status(ctx, spec.ID)
	if status = record.Value; err == nil && !status.State.Stoppable() {
		return c.Follow(ctx, spec.ID, show)
	}
	status.State, status.Error = job.Failed, lifecycle.ErrTimedOut.Error()
	return status, err
}

// Failure says why an ended job has no result. It is nil if the job succeeded.
func Failure(status job.Status) error {
	switch status.State {
	case job.Succeeded:
		return nil
	case job.Cancelled:
		return fmt.Errorf("job %s was cancelled: %s", status.Spec.ID, status.Error)
	default:
		return errors.New(status.Error)
	}
}
