package destination

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/overlap"
)

// clear is clearWork and discardUnrecorded. Neither depends on the other's success.
func (b base) clear(ctx context.Context, allowed func(context.Context) (bool, error)) error {
	var workErr error
	err := overlap.Run(ctx, func(ctx context.Context) error {
		workErr = b.clearWork(ctx)
		return nil
	}, func(ctx context.Context) error {
		return b.discardUnrecorded(ctx, allowed)
	})
	return errors.Join(workErr, err)
}

// clearWork discards the uploads that an ended job began, and deletes its working folder.
func (b base) clearWork(ctx context.Context) error {
	uploads, err := b.recordedUploads(ctx)
	return b.deleteWork(ctx, errors.Join(err, b.discard(ctx, uploads)))
}

// discard drops the uploads, and then the job's lock and probe. The lock goes
// last, because it must keep other jobs out while any part can still be published.
func (b base) discard(ctx context.Context, uploads []job.Handle) error {
	if err := forEach(ctx, uploads, b.files.Discard); err != nil {
		return unlessMissing(err)
	}
	for _, upload := range uploads {
		if name := path.Base(string(upload.Location)); name != lockName(b.spec.ID) && name != probeName(b.spec.ID) {
			continue
		}
		if err := b.deleteIfThere(ctx, upload.Location); err != nil {
			return err
		}
	}
	return nil
}

// deleteIfThere looks first, because submit has usually deleted the object already, and a worker may lack the right to try.
func (b base) deleteIfThere(ctx context.Context, at job.Location) error {
	if _, err := b.files.Stat(ctx, at); errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return b.files.Delete(ctx, at)
}

// deleteWork deletes the job's working folder. If the uploads could not be dealt
// with, it keeps their records for another try, and returns that error.
func (b base) deleteWork(ctx context.Context, uploadsErr error) error {
	work := b.spec.Work()
	if uploadsErr == nil {
		return unlessMissing(b.files.DeleteFolder(ctx, work))
	}
	all, err := b.list(ctx, work)
	rest := slices.DeleteFunc(all, func(at job.Location) bool { return at.Within(work.Join(recordsFolder)) })
	return errors.Join(uploadsErr, err, forEach(ctx, rest, b.files.Delete))
}

// discardUnrecorded drops the uploads that have no record: empty ones whose writer
// died or never heard their ID, and those of an earlier job that lost its records.
func (b base) discardUnrecorded(ctx context.Context, allowed func(context.Context) (bool, error)) error {
	if b.spec.MapTasks == 0 {
		return nil // The job never ran, perhaps because OUT is another job's.
	}
	uploads, err := b.pendingUploads(ctx, allowed)
	return errors.Join(err, forEach(ctx, uploads, b.files.Discard))
}

// pendingUploads lists the uploads of the result's files. They could be anyone's, so it
// returns them only if allowed says that no other job can need them.
func (b base) pendingUploads(ctx context.Context, allowed func(context.Context) (bool, error)) ([]job.Handle, error) {
	if ok, err := allowed(ctx); !ok {
		return nil, err
	}
	uploads, err := collect(ctx, result.FileNames(b.spec), func(ctx context.Context, name string) ([]job.Handle, error) {
		return b.files.Staged(ctx, b.spec.Out.Join(name))
	})
	all := slices.Concat(uploads...)
	if err != nil || len(all) == 0 {
		return nil, unlessMissing(err)
	}
	// If the answer is still yes after the listing, the list holds no upload of
	// a later job, however long this process is paused from here on.
	if ok, err := allowed(ctx); !ok {
		return nil, err
	}
	return all, nil
}
