package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
)

// ErrKeyInUse means that a key belongs to a job that counts something else.
var ErrKeyInUse = errors.New("the key is in use")

var errKeyTaken = errors.New("another submit with the same key came first")

// submitOnce joins the job that holds the request's key, or starts one that will.
func (p *Plan) submitOnce(ctx context.Context) (*Job, error) {
	c, key := p.client, p.request.Key
	inputs, err := p.Fingerprint(ctx, c.Store, p.describeLocal)
	if err != nil {
		return nil, err
	}
	for {
		spec := p.newSpec(job.NewID())
		spec.Fingerprint = job.Fingerprint(spec, inputs)
		previous, err := c.Queue.KeyHolder(ctx, key)
		if err != nil {
			return nil, err
		}
		if j, err := c.attach(ctx, previous, spec, inputs); !errors.Is(err, queue.ErrNoJob) {
			return j, err
		}

		// OUT is checked first, because even a job that is refused would tie the key to its OUT.
		if refusal := c.Destination(spec).Check(ctx); refusal != nil {
			if holder, err := c.Queue.KeyHolder(ctx, key); err == nil && holder != previous {
				continue // OUT may hold the result of a submit that has just taken the key.
			}
			return nil, refusal
		}

		j, err := p.start(ctx, spec, func(ctx context.Context) error {
			holder, err := c.Queue.PassKey(ctx, key, previous, spec.ID)
			if err == nil && holder != spec.ID {
				return errKeyTaken
			}
			return err
		})
		if !errors.Is(err, errKeyTaken) {
			return j, err
		}
	}
}

// attach joins a job that is still going, or whose result is still there. For any
// other job it returns queue.ErrNoJob, and a new job may then take the key.
func (c Client) attach(ctx context.Context, id job.ID, wanted job.Spec, inputs string) (*Job, error) {
	record, err := c.Queue.Status(ctx, id)
	if err != nil {
		return nil, err
	}
	if held := record.Value.Spec; held.Fingerprint != wanted.Fingerprint {
		return nil, fmt.Errorf("%w: %q belongs to job %s, and this job differs from it in %s: choose another key",
			ErrKeyInUse, wanted.Key, id, strings.Join(job.Differences(held, wanted, inputs), " and "))
	}
	if err := c.AwaitSubmitted(ctx, id); err != nil {
		return nil, err
	}

	j := &Job{Attached: true, client: c, owner: rand.Text()}
	status, err := c.Queue.UpdateStatus(ctx, id, func(record *queue.Record[job.Status]) bool {
		changed := record.Value.Owner != j.owner
		record.Value.Owner = j.owner
		return changed
	})
	if err == nil && status.State.Stoppable() && status.Spec.Overdue() {
		status, err = c.Fail(ctx, id, lifecycle.ErrTimedOut)
	}
	if err != nil {
		return nil, err
	}
	j.Spec, j.Found = status.Spec, status
	// Each submit fetches the result to its own OUT.
	if j.Spec.IsFetched() {
		j.Spec.FetchTo, j.Spec.Overwrite = wanted.FetchTo, wanted.Overwrite
	}
	if !status.State.Ended() {
		return j, nil
	}
	if intact, err := destination.IsIntact(ctx, c.Store, status); intact || err != nil {
		return j, err
	}
	return nil, queue.ErrNoJob
}
