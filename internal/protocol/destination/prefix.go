package destination

import (
	"context"
	"errors"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/overlap"
)

// prefix is an OUT on S3. A claim in NATS keeps out the other jobs of the same
// cluster. Jobs from anywhere else are kept out by publishing create-only or,
// where the store cannot do that, by a lock object.
type prefix struct{ base }

func (p prefix) Check(ctx context.Context) error {
	_, err := p.oldResult(ctx)
	scratchBucket, _ := p.spec.Scratch.BucketKey()
	if bucket, _ := p.spec.Out.BucketKey(); p.spec.Scratch.IsS3() && bucket == scratchBucket {
		return unlessMissing(err) // Submit is about to make that bucket.
	}
	return err
}

func (p prefix) Reserve(ctx context.Context) (Reservation, error) {
	r := p.unchanged()
	holder, err := p.queue.Claim(ctx, p.spec.Out, p.spec.ID)
	if err != nil {
		return r, err
	}
	if holder != p.spec.ID {
		return r, HeldError{p.spec.Out, holder}
	}
	old, err := p.oldResult(ctx)
	if err == nil && slices.ContainsFunc(old, lockPattern.MatchString) {
		err = p.breakStaleLocks(ctx)
	}
	if err != nil {
		return r, err
	}
	// With nothing to replace, the job needs no right to delete.
	p.spec.Overwrite = len(old) > 0
	return p.unchanged(), nil
}

func (p prefix) Publish(ctx context.Context, staged []job.Handle, rewrite Rewrite) error {
	publish := p.files.Publish
	if p.spec.Unconditional {
		publish = p.replaceUnlessTaken
	}
	switch {
	case p.spec.Overwrite:
		if err := p.awaitOldRemoved(ctx); err != nil {
			return err
		}
		publish = p.overOldResult(staged, publish)
	case p.spec.Unconditional:
		// If the first part is there, an earlier attempt has won the lock already, or another job has.
		published, err := p.isPublished(ctx, staged[0])
		if err == nil && !published {
			err = p.lock(ctx)
		}
		if err != nil {
			return err
		}
	}

	// Once the job has succeeded, OUT may be that of a job which cannot see its claim. So this is the time to look for stray uploads.
	var pending []job.Handle
	err := overlap.Run(ctx, func(ctx context.Context) error {
		return p.publishAll(ctx, staged, rewrite, publish)
	}, func(ctx context.Context) error {
		pending, _ = p.pendingUploads(ctx, p.holdsClaim) // They are empty, and must not cost the job its result.
		return nil
	})
	if err == nil {
		_ = forEach(ctx, slices.DeleteFunc(pending, func(h job.Handle) bool {
			return slices.ContainsFunc(staged, func(own job.Handle) bool { return own.Upload == h.Upload })
		}), p.files.Discard)
	}
	return err
}

func (p prefix) holdsClaim(ctx context.Context) (bool, error) {
	return p.queue.HoldsClaim(ctx, p.spec.Out, p.spec.ID)
}

func (p prefix) Recover(ctx context.Context, status job.Status) error {
	if status.State == job.Succeeded {
		return p.clearWork(ctx)
	}
	// A quick task may have failed the job, and removed its records, just before submit wrote the probe.
	if p.spec.MapTasks > 0 {
		_ = p.deleteIfThere(ctx, p.spec.Out.Join(probeName(p.spec.ID))) // If it has a record, the next step reports any failure.
	}
	// A claim means nothing to a job that uses another NATS, and such a job may be about to publish.
	if p.spec.Embedded || status.OutTaken {
		return p.clearWork(ctx)
	}
	return p.clear(ctx, p.holdsClaim)
}

// isPublished reports whether a handle's file is visible. Another file in its place gives store.ErrTaken.
func (p prefix) isPublished(ctx context.Context, handle job.Handle) (bool, error) {
	object, err := p.files.Stat(ctx, handle.Location)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return false, nil
	case err == nil && object.WriteID != handle.WriteID:
		return false, taken(handle.Location)
	}
	return err == nil, err
}
