package destination

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"sync"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/overlap"
)

// A pending upload does not say whose it is, and its writer may die at any moment.
// So before it gets a byte, its handle is stored as an upload record in this folder
// of the job's scratch. The record stays until the upload is known to be gone.
const recordsFolder = "staged"

// Stage implements Destination.
func (b base) Stage(ctx context.Context, name string, write func(io.Writer) error) (job.Handle, error) {
	return b.fill(ctx, func() (store.Upload, error) { return b.files.Stage(ctx, b.spec.Out.Join(name)) }, write)
}

// restager stages a file in the place of a damaged upload.
func (b base) restager(damaged job.Handle) Stager {
	return func(ctx context.Context, write func(io.Writer) error) (job.Handle, error) {
		return b.fill(ctx, func() (store.Upload, error) { return b.files.Restage(ctx, damaged) }, write)
	}
}

// fill begins and records an upload while write is fetching what it needs for its first bytes.
func (b base) fill(ctx context.Context, begin func() (store.Upload, error), write func(io.Writer) error) (job.Handle, error) {
	var upload store.Upload
	recorded := sync.OnceValue(func() (err error) {
		if upload, err = begin(); err != nil {
			upload = nil
			return err
		}
		return b.record(ctx, upload.Handle())
	})
	defer func() {
		if upload != nil {
			upload.Abort()
		}
	}()
	err := overlap.Run(ctx, func(context.Context) error { return recorded() }, func(context.Context) error {
		return write(writerFunc(func(data []byte) (int, error) {
			if err := recorded(); err != nil {
				return 0, err
			}
			return upload.Write(data)
		}))
	})
	if err != nil {
		return job.Handle{}, err
	}
	return upload.Finish()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

// Empty is the content of _SUCCESS.
func Empty(io.Writer) error { return nil }

func (b base) record(ctx context.Context, handle job.Handle) error {
	if err := b.files.Put(ctx, b.spec.Work().Join(recordsFolder, rand.Text()), job.Encode(handle)); err != nil {
		return err
	}
	// The order matters: if the job is still going now, every clean-up will see the record.
	status, err := b.queue.Status(ctx, b.spec.ID)
	if err == nil && status.Value.State.Ended() {
		return queue.ErrJobEnded
	}
	return err
}

// recordedUploads lists the uploads that a job has begun, whatever became of them.
func (b base) recordedUploads(ctx context.Context) ([]job.Handle, error) {
	records, err := b.objects(ctx, b.spec.Work().Join(recordsFolder))
	if err != nil {
		return nil, err
	}
	found := make(chan job.Handle, len(records))
	err = forEach(ctx, records, func(ctx context.Context, object store.Object) error {
		var record bytes.Buffer
		if err := store.CopyListed(ctx, &record, b.files, object); err != nil {
			return unlessMissing(err) // Another process has just cleaned up.
		}
		handle, err := job.Decode[job.Handle](record.Bytes())
		if err == nil {
			found <- handle
		}
		return err
	})
	close(found)
	var handles []job.Handle
	for handle := range found {
		handles = append(handles, handle)
	}
	return handles, err
}

// objects finds all that is below a folder. A bucket that is gone holds nothing.
func (b base) objects(ctx context.Context, folder job.Location) (all []store.Object, _ error) {
	for object, err := range b.files.List(ctx, folder) {
		if err != nil {
			return nil, unlessMissing(err)
		}
		all = append(all, object)
	}
	return all, nil
}

// list is objects, by their locations.
func (b base) list(ctx context.Context, folder job.Location) (all []job.Location, _ error) {
	objects, err := b.objects(ctx, folder)
	for _, object := range objects {
		all = append(all, object.Location)
	}
	return all, err
}

func unlessMissing(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
