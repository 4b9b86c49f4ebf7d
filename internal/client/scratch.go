package client

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/lifecycle"
	"github.com/wordmill/wordmill/internal/store"
)

// ClearScratch is the sweep of an embedded system, whose process may have been
// killed: it undoes what the notes in its scratch folder say it began on S3. It
// fails while the folder is worth keeping for a submit that can reach their store.
func ClearScratch(ctx context.Context, files store.Router, scratch string) error {
	files.Local = keepingStaged{}
	jobs, _ := os.ReadDir(string(job.Spec{Scratch: job.Location(scratch)}.Work()))
	var errs []error
	for _, folder := range jobs {
		spec := job.Spec{Scratch: job.Location(scratch), ID: job.ID(folder.Name())}
		err := withdrawUnfinished(ctx, files, spec.Work())
		if err == nil {
			err = lifecycle.ClearWork(ctx, files, spec.Work())
		} else {
			err = errors.Join(err, lifecycle.KeepOnlyNotes(ctx, files, spec.Work()))
		}
		if info, statErr := os.Stat(scratch); statErr == nil && time.Since(info.ModTime()) < job.Retention {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// withdrawUnfinished deletes the parts that a job had published on S3 when its only
// process died. That its marker is still pending shows that the result was never whole.
func withdrawUnfinished(ctx context.Context, files store.Store, work job.Location) error {
	noted, err := lifecycle.Noted(ctx, files, work)
	marker := slices.IndexFunc(noted, func(h job.Handle) bool {
		return h.Location.IsS3() && path.Base(string(h.Location)) == job.SuccessName
	})
	if marker < 0 {
		return err
	}
	pending, err := files.Staged(ctx, noted[marker].Location)
	if !slices.ContainsFunc(pending, func(h job.Handle) bool { return h.Upload == noted[marker].Upload }) {
		return err
	}
	// A twin's marker may have been published in its place.
	if _, err := files.Stat(ctx, noted[marker].Location); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	for _, handle := range noted {
		object, err := files.Stat(ctx, handle.Location)
		if err == nil && object.Mark == handle.Mark {
			err = files.Delete(ctx, handle.Location)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}

// keepingStaged leaves what is staged in a local OUT to that folder's next
// holder, who tells an unfinished result by it.
type keepingStaged struct{ store.Folders }

func (keepingStaged) Discard(context.Context, job.Handle) error { return nil }
