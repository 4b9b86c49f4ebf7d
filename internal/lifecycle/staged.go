package lifecycle

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

// A pending upload does not say whose it is, and its writer may die at any
// moment. So before it gets a byte, its handle is stored as a note in this folder
// of the job's scratch, and the note stays until the upload is known to be gone.
const notesFolder = "staged"

// StoreFor is the store for a job's tasks. End can find whatever they stage in it.
func (s System) StoreFor(spec job.Spec) store.Store { return notingStore{s.Store, s.Queue, spec} }

type notingStore struct {
	store.Store
	queue *queue.Queue
	spec  job.Spec
}

func (s notingStore) Stage(ctx context.Context, at job.Location) (store.Upload, error) {
	return s.begin(ctx, func() (store.Upload, error) { return s.Store.Stage(ctx, at) })
}

func (s notingStore) Restage(ctx context.Context, damaged job.Handle) (store.Upload, error) {
	return s.begin(ctx, func() (store.Upload, error) { return s.Store.Restage(ctx, damaged) })
}

func (s notingStore) begin(ctx context.Context, stage func() (store.Upload, error)) (store.Upload, error) {
	upload, err := stage()
	if err != nil {
		return nil, err
	}
	if err := s.note(ctx, upload.Handle()); err != nil {
		upload.Abort()
		return nil, err
	}
	return upload, nil
}

func (s notingStore) note(ctx context.Context, handle job.Handle) error {
	if err := s.Put(ctx, s.spec.Work().Join(notesFolder, rand.Text()), job.Encode(handle)); err != nil {
		return err
	}
	// Asked after the note is stored: if the job still lives, every End will see it.
	record, err := s.queue.Status(ctx, s.spec.ID)
	if err == nil && record.Value.State.Ended() {
		return queue.ErrJobEnded
	}
	return err
}

// ClearWork discards what an ended job staged, and deletes its working folder. If
// a discard fails, the notes stay for another try.
func ClearWork(ctx context.Context, files store.Store, work job.Location) error {
	err := forEachIn(ctx, files, work.Join(notesFolder), func(ctx context.Context, note job.Location) error {
		handle, err := readNote(ctx, files, note)
		if err != nil {
			return err
		}
		return files.Discard(ctx, handle)
	})
	if err == nil {
		return unlessMissing(files.DeleteFolder(ctx, work))
	}
	return errors.Join(err, KeepOnlyNotes(ctx, files, work))
}

// KeepOnlyNotes deletes the rest of an ended job's working folder.
func KeepOnlyNotes(ctx context.Context, files store.Store, work job.Location) error {
	return forEachIn(ctx, files, work, func(ctx context.Context, object job.Location) error {
		if object.Within(work.Join(notesFolder)) {
			return nil
		}
		return files.Delete(ctx, object)
	})
}

// forEachIn passes over what another End has deleted meanwhile.
func forEachIn(ctx context.Context, files store.Store, folder job.Location, do func(context.Context, job.Location) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for object, err := range files.List(ctx, folder) {
		if err != nil {
			return cmp.Or(group.Wait(), unlessMissing(err))
		}
		group.Go(func() error { return unlessMissing(do(ctx, object.Location)) })
	}
	return group.Wait()
}

// Noted lists the uploads that a job has begun, whatever became of them.
func Noted(ctx context.Context, files store.Store, work job.Location) (handles []job.Handle, _ error) {
	for note, err := range files.List(ctx, work.Join(notesFolder)) {
		if err != nil {
			return nil, err
		}
		handle, err := readNote(ctx, files, note.Location)
		if err != nil {
			return nil, err
		}
		handles = append(handles, handle)
	}
	return handles, nil
}

func readNote(ctx context.Context, files store.Store, note job.Location) (job.Handle, error) {
	var record bytes.Buffer
	if err := store.Copy(ctx, &record, files, note); err != nil {
		return job.Handle{}, err
	}
	return job.Decode[job.Handle](record.Bytes())
}
