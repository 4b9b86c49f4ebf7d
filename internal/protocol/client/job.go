package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/store"
)

// Job is a job that this process has submitted or attached to.
type Job struct {
	Spec job.Spec
	// Attached says that an earlier submit with the same key started the job.
	Attached bool
	// Found is the status of such a job when this submit joined it.
	Found job.Status

	client Client
	owner  string
}

// Wait follows the job to its end. If ctx ends first, it
// stops the job, unless that is too late or another submit has attached to it.
// The status that it returns may then be one that has not ended.
func (j *Job) Wait(ctx context.Context, show func(Progress)) (job.Status, error) {
	c := j.client
	show = c.withPipedBytes(show)
	status, err := j.follow(ctx, show)
	tidyCtx, cancel := c.tidyContext(ctx)
	defer cancel()
	if err != nil && ctx.Err() != nil {
		status, err = c.StopOwn(tidyCtx, j.Spec.ID, j.owner, stateAfter(ctx), context.Cause(ctx))
		if err == nil && status.State == job.Committing {
			if ended, err := j.follow(tidyCtx, show); err == nil {
				status = ended
			}
		}
	}
	// The worker that has published a result cleans up at once. Only a lock object in OUT is worth waiting for.
	leftToWorker := status.State == job.Succeeded && c.Embedded == nil && !status.Spec.Unconditional
	if err == nil && status.State.Ended() && !leftToWorker {
		c.tidy(tidyCtx, status)
	}
	status.Spec.InputBytes += c.Pipes().Arrived()
	return status, err
}

// follow is Follow for the job's submitter, who may have more rights in OUT than the workers.
func (j *Job) follow(ctx context.Context, show func(Progress)) (job.Status, error) {
	return j.client.follow(ctx, j.Spec.ID, show, func(ctx context.Context) {
		_ = j.client.Destination(j.Spec).MakeRoom(ctx) // If this fails, the publishing worker tries too, and reports why.
	})
}

// Deliver brings the result of a succeeded job from scratch to a local OUT, or
// to stdout. It does nothing if the workers wrote OUT themselves.
func (j *Job) Deliver(ctx context.Context, stdout io.Writer) error {
	c, spec := j.client, j.Spec
	err := c.Destination(spec).Deliver(ctx, stdout)
	switch {
	case !spec.IsFetched() || c.Embedded != nil:
		return err
	case err != nil && spec.FetchTo != "": // A reader of stdout that stops early has seen all that it wants.
		return fmt.Errorf("%w (the result stays in scratch for seven days, for jobctl fetch %s FOLDER)", err, spec.ID)
	}
	tidyCtx, cancel := c.tidyContext(ctx)
	defer cancel()
	// A retry with the same key may ask for the result again. What stays, or cannot be removed, expires.
	if c.Queue.ClearUnfetched(tidyCtx, spec.ID) == nil && spec.Key == "" {
		_ = c.Store.DeleteFolder(tidyCtx, spec.Results())
	}
	return err
}

// Follow waits for a job to end, and calls show a few times a second meanwhile.
func (c Client) Follow(ctx context.Context, id job.ID, show func(Progress)) (job.Status, error) {
	return c.follow(ctx, id, show, func(context.Context) {})
}

func (c Client) follow(ctx context.Context, id job.ID, show func(Progress), onCommitting func(context.Context)) (job.Status, error) {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var last job.Status
	var tracking, committing bool
	for status, err := range c.Watch(ctx, id) {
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
			helpers.Go(func() { c.track(ctx, status.Spec, show) })
		}
		if !committing && status.State == job.Committing {
			committing = true
			helpers.Go(func() { onCommitting(ctx) })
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

// tidyContext gives ending a job its own time, even when the work was interrupted. On a cluster that time is limited, since the workers can do the rest.
func (c Client) tidyContext(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx = context.WithoutCancel(ctx); c.Embedded != nil {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, c.Queue.Timing().CleanupTimeout(), errors.New("no answer in time, so the job may still be running"))
}

// tidy cleans up after an ended job. A worker would do so too, but there may be none, or it
// may finish only after submit has exited. What an outage of the store prevents is left to the sweep.
func (c Client) tidy(ctx context.Context, status job.Status) {
	_ = c.End(store.WithoutWaiting(ctx), status)
}
