package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/overlap"
)

// Submit starts the job, or finds the one that its key stands for. Once it has
// returned, the job comes to an end whatever becomes of this process.
func (p *Plan) Submit(ctx context.Context) (*Job, error) {
	if p.request.Key != "" {
		return p.submitOnce(ctx)
	}
	return p.start(ctx, p.newSpec(job.NewID()), func(context.Context) error { return nil })
}

// start makes a new job. Its status comes before all else that it writes, so
// that the sweep can find whatever a dying submit leaves. takeKey runs next.
func (p *Plan) start(ctx context.Context, spec job.Spec, takeKey func(context.Context) error) (*Job, error) {
	c := p.client
	j := &Job{Spec: spec, client: c, owner: rand.Text()}
	err := c.Queue.CreateStatus(ctx, job.Status{Spec: spec, State: job.Submitting, Created: time.Now().UTC(), Owner: j.owner})
	if err == nil {
		var alive sync.WaitGroup
		aliveCtx, stop := context.WithCancel(ctx)
		alive.Go(func() { c.KeepSubmitting(aliveCtx, spec.ID) })
		if err = takeKey(ctx); err == nil {
			j.Spec, err = p.queueTasks(ctx, spec)
		}
		stop()
		alive.Wait()
	}
	if err == nil {
		return j, nil
	}

	// A job that is half queued is of no use to a retry either, so it is ended even if another submit has attached.
	tidyCtx, cancel := c.tidyContext(ctx)
	defer cancel()
	end := c.Fail
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if stateAfter(ctx) == job.Cancelled || errors.Is(err, errKeyTaken) {
		end = c.Cancel
	}
	switch status, endErr := end(tidyCtx, spec.ID, err); {
	case endErr != nil:
	case status.State == job.Committing || status.State == job.Succeeded:
		j.Spec = status.Spec
		return j, nil // The job had been set running after all, and it is too late to stop it.
	default:
		c.tidy(tidyCtx, status)
	}
	return nil, err
}

func (p *Plan) queueTasks(ctx context.Context, spec job.Spec) (job.Spec, error) {
	c := p.client
	slots := p.startCountingSlots(ctx)
	var reserved destination.Reservation
	var splits []job.Extent
	err := overlap.Run(ctx, func(ctx context.Context) (err error) {
		reserved, err = c.Reserve(ctx, spec)
		p.release = reserved.Release
		return err
	}, func(ctx context.Context) (err error) {
		splits, err = p.storeInput(ctx, spec, slots)
		return err
	}, func(ctx context.Context) error {
		if !spec.IsFetched() || spec.Embedded {
			return nil
		}
		return c.Queue.MarkUnfetched(ctx, spec.ID)
	})
	if err != nil {
		return spec, err
	}
	spec = p.sized(reserved.Spec, len(splits))

	if err := c.advance(ctx, spec, job.Submitting); err != nil {
		return spec, err
	}
	probed := spec
	err = overlap.Run(ctx, func(ctx context.Context) (err error) {
		probed, err = c.Destination(spec).Probe(ctx)
		return c.unlessEnded(ctx, spec.ID, err)
	}, func(ctx context.Context) error {
		if err := c.Queue.CreateLedger(ctx, spec.ID); err != nil {
			return err
		}
		return c.Queue.PublishTasks(ctx, spec, spec.FirstPhase(), splits)
	})
	if err != nil {
		return spec, err
	}
	if err = c.advance(ctx, probed, job.Running); errors.Is(err, queue.ErrJobEnded) {
		// The job's clean-up may have come before the last of these writes, and a submit that detaches makes no other.
		if record, err := c.Queue.Status(ctx, spec.ID); err == nil {
			c.tidy(ctx, record.Value)
		}
	}
	return probed, c.unlessEnded(ctx, spec.ID, err)
}

// storeInput puts all that the first tasks read in scratch, and returns where each one's split is.
func (p *Plan) storeInput(ctx context.Context, spec job.Spec, slots func() int) ([]job.Extent, error) {
	planned, err := p.provideInput(ctx, spec, slots)
	if err != nil {
		return nil, err
	}
	for digest, data := range p.request.Lists {
		if err := p.client.Store.Put(ctx, spec.Attachment(digest), data); err != nil {
			return nil, err
		}
	}
	p.request.Lists.Free()
	return p.writeSplits(ctx, spec.Plan(), planned)
}

// advance stores the spec and the state of a job that is still submitting.
func (c Client) advance(ctx context.Context, spec job.Spec, state job.State) error {
	status, err := c.Queue.UpdateStatus(ctx, spec.ID, func(record *queue.Record[job.Status]) bool {
		if record.Value.State != job.Submitting {
			return false
		}
		record.Value.Spec, record.Value.State = spec, state
		return true
	})
	if err == nil && status.State.Ended() {
		return fmt.Errorf("%w: %s", queue.ErrJobEnded, status.Error)
	}
	return err
}

// unlessEnded drops the error of a job that quick workers have failed already. Wait will give their cause. A refusal of OUT comes first, though.
func (c Client) unlessEnded(ctx context.Context, id job.ID, failure error) error {
	if failure == nil || errors.Is(failure, store.ErrDenied) || errors.Is(failure, destination.ErrRefused) {
		return failure
	}
	if record, err := c.Queue.Status(ctx, id); err == nil && record.Value.State.Ended() {
		return nil
	}
	return failure
}

// writeSplits stores the splits one after another, and returns where each is.
func (p *Plan) writeSplits(ctx context.Context, at job.Location, splits iter.Seq2[job.Split, error]) ([]job.Extent, error) {
	blob := store.NewBlobWriter(ctx, p.client.Store, at)
	defer blob.Abort()
	var extents []job.Extent
	for split, err := range splits {
		if err != nil {
			return nil, err
		}
		record := split.Encode()
		extents = append(extents, job.Extent{Offset: blob.Size(), Length: int64(len(record))})
		if _, err := blob.Write(record); err != nil {
			return nil, err
		}
	}
	return extents, blob.Close()
}
