package client

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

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

		// A job that is refused for its OUT would tie the key to that OUT.
		if refusal := p.checkOut(ctx); refusal != nil {
			if holder, err := c.Queue.KeyHolder(ctx, key); err == nil && holder != previous {
				continue // what OUT holds may be the result of a submit that came first
			}
			return nil, refusal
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

// checkOut is the check that Prepare leaves out for a request with a key.
func (p *Plan) checkOut(ctx context.Context) error {
	if p.request.Out == "" {
		return nil
	}
	_, err := p.client.inspectOut(ctx, p.client.Store, p.request)
	return err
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
	j.Spec, j.Found = status.Spec, status
	if !status.State.Ended() {
		return j, nil
	}
	if whole, err := c.resultStands(ctx, status); whole || err != nil {
		return j, err
	}
	return nil, queue.ErrNoJob
}

// resultStands reports whether an ended job's output is where it was published, and as it was.
func (c Client) resultStands(ctx context.Context, status job.Status) (bool, error) {
	if status.State != job.Succeeded {
		return false, nil
	}
	// Publishing again succeeds only while the marker is still this job's.
	stands, err := false, c.Store.Publish(ctx, status.Marker)
	if err == nil {
		stands, err = c.partsStand(ctx, status)
	}
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrHandleGone) || errors.Is(err, store.ErrTaken) {
		return false, nil
	}
	return stands, err
}

// partsStand reports whether no part has been removed, added or written over since the job ended.
func (c Client) partsStand(ctx context.Context, status job.Status) (bool, error) {
	out, names := status.Spec.Out, status.Spec.OutputNames()
	var size int64
	for _, name := range names {
		object, err := c.Store.Stat(ctx, out.Join(name))
		if err != nil || out.IsS3() && object.Mark == "" {
			return false, err
		}
		size += object.Size
	}
	for object, err := range c.Store.List(ctx, out) {
		if name, _ := object.Location.Below(out); err != nil || job.IsPartName(name) && !slices.Contains(names, name) {
			return false, err
		}
	}
	return size == status.Counters.OutputBytes, nil
}
