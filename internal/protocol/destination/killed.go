package destination

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
)

// RecoverScratch is Recover for the scratch folder of an embedded job, whose process
// may have been killed and taken the job's status with it. It undoes what the upload
// records say the job began on S3. It fails for as long as the folder is worth
// keeping for a later process that can reach that store.
func RecoverScratch(ctx context.Context, files store.Store, scratch string) error {
	info, err := os.Stat(scratch)
	expired := err != nil || time.Since(info.ModTime()) >= job.Retention
	jobs, _ := os.ReadDir(string(job.Spec{Scratch: job.Location(scratch)}.Work()))
	var errs []error
	for _, entry := range jobs {
		b := base{spec: job.Spec{Scratch: job.Location(scratch), ID: job.ID(entry.Name())}, files: files}
		errs = append(errs, b.deleteWork(ctx, b.undoOnS3(ctx)))
	}
	if expired {
		return nil
	}
	return errors.Join(errs...)
}

func (b base) undoOnS3(ctx context.Context) error {
	uploads, err := b.recordedUploads(ctx)
	if err != nil {
		return err
	}
	// What is staged in a local OUT stays. It shows that folder's next job that the parts there are unfinished.
	uploads = slices.DeleteFunc(uploads, func(h job.Handle) bool { return !h.Location.IsS3() })
	if err := b.withdrawUnfinished(ctx, uploads); err != nil {
		return err
	}
	return b.discard(ctx, uploads)
}

// withdrawUnfinished deletes the parts that a job had published on S3 when its only
// process died. That its _SUCCESS is still pending shows that the result was never whole.
func (b base) withdrawUnfinished(ctx context.Context, uploads []job.Handle) error {
	at := slices.IndexFunc(uploads, func(h job.Handle) bool { return path.Base(string(h.Location)) == result.SuccessName })
	if at < 0 {
		return nil
	}
	success := uploads[at]
	pending, err := b.files.Staged(ctx, success.Location)
	if !slices.ContainsFunc(pending, func(h job.Handle) bool { return h.Upload == success.Upload }) {
		return err
	}
	// The _SUCCESS of a duplicate attempt may have been published in its place.
	if _, err := b.files.Stat(ctx, success.Location); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return forEach(ctx, uploads, func(ctx context.Context, upload job.Handle) error {
		object, err := b.files.Stat(ctx, upload.Location)
		if err == nil && object.WriteID == upload.WriteID {
			err = b.files.Delete(ctx, upload.Location)
		}
		return unlessMissing(err)
	})
}
