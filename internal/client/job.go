package client

import (
	"context"
	"errors"
	"sync"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/lifecycle"
)

// Job is a job that this process has submitted or attached to.
type Job struct {
	Spec job.Spec
	// Attached says that an earlier submit with the same key started the job.
	Attached bool
	// Found is the status of such a job when this submit joined it.
	Found job.Status

	client  Client
	request Request
	owner   string
}

// Wait follows the job to its end and sees it cleaned up. If ctx ends first, it
// stops the job, unless that is too late or another submit has attached to it.
// The status that it returns may then be one that has not ended.
func (j *Job) Wait(ctx context.Context, show func(Progress)) (job.Status, error) {
	c := j.client
	status, err := c.Follow(ctx, j.Spec.ID, show)
	tidyCtx, cancel := c.tidyContext(ctx)
	defer cancel()
	if err != nil && ctx.Err() != nil {
		status, err = c.StopOwn(tidyCtx, j.Spec.ID, j.owner, stateAfter(ctx), context.Cause(ctx))
		if err == nil && status.State == job.Committing {
			if ended, err := c.Follow(tidyCtx, j.Spec.ID, show); err == nil {
				status = ended
			}
		}
	}
	if err == nil && status.State.Ended() {
		c.tidy(tidyCtx, status)
	}
	return status, err
}

// Follow waits for a job to end, and calls show a few times a second meanwhile.
func (c Client) Follow(ctx context.Context, id job.ID, show func(Progress)) (job.Status, error) {
	var showing sync.WaitGroup
	defer showing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var last job.Status
	tracking := false
	for status, err := range c.Queue.WatchStatus(ctx, id) {
		if err == nil && status.State.Stoppable() && status.Spec.Overdue() {
			status, err = c.Fail(ctx, id, lifecycle.ErrTimedOut)
		}
		if err != nil {
			return last, err
		}
		if last = status; status.State.Ended() {
			break
		}
		if !tracking && status.State != job.Submitting {
			tracking = true
			showing.Go(func() { c.track(ctx, status.Spec, show) })
		}
	}
	return last, nil
}

// stateAfter is the state for a job whose submit cannot go on.
func stateAfter(ctx context.Context) job.State {
	if ctx.Err() == nil || errors.Is(context.Cause(ctx), lifecycle.ErrTimedOut) {
		return job.Failed
	}
	return job.Cancelled
}

// tidyContext gives ending a job its own time, even when the work was interrupted.
// On a cluster the workers do what is left after a lease. In one process nobody
// would, and half an output might stay, so there is no limit but a second signal.
func (c Client) tidyContext(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx = context.WithoutCancel(ctx); c.Embedded {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, c.Queue.Lease(), errors.New("no answer in time, so the job may still be running"))
}

// tidy cleans up after an ended job. A worker does so too, but only thus does all of
// it come before submit's exit. What an outage of the store holds up is swept later.
func (c Client) tidy(ctx context.Context, status job.Status) {
	c.Store = c.Impatient
	_ = c.End(ctx, status)
}
