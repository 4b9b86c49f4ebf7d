package client

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/lifecycle"
	"github.com/wordmill/wordmill/internal/store"
)

// ClearScratch is the sweep of an embedded system, whose process may have been
// killed: it aborts the uploads that are noted in that system's scratch folder. It
// fails while the folder is worth keeping for a submit that can reach their store.
func ClearScratch(ctx context.Context, files store.Router, scratch string) error {
	files.Local = keepingStaged{}
	jobs, _ := os.ReadDir(string(job.Spec{Scratch: job.Location(scratch)}.Work()))
	var errs []error
	for _, folder := range jobs {
		spec := job.Spec{Scratch: job.Location(scratch), ID: job.ID(folder.Name())}
		err := lifecycle.ClearWork(ctx, files, spec.Work())
		if info, statErr := os.Stat(scratch); statErr == nil && time.Since(info.ModTime()) < job.Retention {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// keepingStaged leaves what is staged in a local OUT to that folder's next
// holder, who tells an unfinished result by it.
type keepingStaged struct{ store.Folders }

func (keepingStaged) Discard(context.Context, job.Handle) error { return nil }
