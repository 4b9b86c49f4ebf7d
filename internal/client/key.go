package client

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

var errKeyTaken = errors.New("another submit with the same key came first")

// submitOnce joins the job that holds the request's key, or starts one that will.
func (p *Plan) submitOnce(ctx context.Context) (*Job, error) {
	c, key := p.client, p.request.Key
	fingerprint, err := p.fingerprint(ctx)
	if err != nil {
		return nil, err
	}
	for {
		previous, err := c.Queue.KeyHolder(ctx, key)
		if err != nil {
			return nil, err
		}
		if j, err := p.attach(ctx, previous, fingerprint); !errors.Is(err, queue.ErrNoJob) {
			return j, err
		}

		spec := p.newSpec(job.NewID())
		spec.Fingerprint = fingerprint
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

// fingerprint digests all that decides the result, and where on S3 it goes.
func (p *Plan) fingerprint(ctx context.Context) (string, error) {
	r := p.request
	inputs, err := p.Fingerprint(ctx, p.client.Store, suffixes)
	if err != nil {
		return "", err
	}
	settings := job.Spec{Reading: r.Reading, Counting: r.Counting, Writing: r.Writing, Reducers: r.Reducers, Fingerprint: inputs}
	if r.Out.IsS3() {
		settings.Out = r.Out
	}
	return fmt.Sprintf("%x", sha256.Sum256(job.Encode(settings))), nil
}

// attach joins a job that has the result or may yet get it. Any other gives queue.ErrNoJob.
func (p *Plan) attach(ctx context.Context, id job.ID, fingerprint string) (*Job, error) {
	c := p.client
	record, err := c.Queue.Status(ctx, id)
	if err != nil {
		return nil, err
	}
	if record.Value.Spec.Fingerprint != fingerprint {
		return nil, fmt.Errorf("key %q belongs to job %s, which has other settings or input: choose another key", p.request.Key, id)
	}
	// Until a job is running it depends on its submit, which may be about to die.
	for record.Value.State == job.Submitting {
		if _, err := c.FailIfAbandoned(ctx, record); err != nil {
			return nil, err
		}
		if record, err = c.Queue.Status(ctx, id); err != nil {
			return nil, err
		}
	}

	j := &Job{Attached: true, client: c, request: p.request, owner: rand.Text()}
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
	j.Spec = status.Spec
	if !status.State.Ended() {
		return j, nil
	}
	if whole, err := c.resultStands(ctx, status); whole || err != nil {
		return j, err
	}
	return nil, queue.ErrNoJob
}

// resultStands reports whether an ended job's output is where it was published, and whole.
func (c Client) resultStands(ctx context.Context, status job.Status) (bool, error) {
	if status.State != job.Succeeded {
		return false, nil
	}
	var size int64
	// Publishing again succeeds only while the marker is still this job's.
	err := c.Store.Publish(ctx, status.Marker)
	for _, name := range status.Spec.OutputNames() {
		if err != nil {
			break
		}
		var object store.Object
		object, err = c.Store.Stat(ctx, status.Spec.Out.Join(name))
		size += object.Size
	}
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrHandleGone) || errors.Is(err, store.ErrTaken) {
		return false, nil
	}
	return size == status.Counters.OutputBytes, err
}
