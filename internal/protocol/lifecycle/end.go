package lifecycle

import (
	"context"
	"errors"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
)

// End removes all that an ended job leaves, except its status and its output.
//
// The tasks go last, so that a crash on the way is followed by a redelivery and
// another End. An error from the store does not hold up the clean-up in NATS: it is
// returned, and the sweep tries again.
func (s System) End(ctx context.Context, status job.Status) error {
	spec := status.Spec
	storeErr := s.Destination(spec).Recover(ctx, status)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := s.Queue.DeleteLedger(ctx, spec.ID); err != nil {
		return err
	}
	if err := s.Queue.DeleteCrashRecords(ctx, spec.ID); err != nil {
		return err
	}
	if err := s.Queue.ReleaseClaim(ctx, spec.Out, spec.ID); err != nil {
		return err
	}
	return errors.Join(s.Queue.PurgeTasks(ctx, spec.ID), storeErr)
}

// DeleteScratch removes all that a job has in scratch, even a result that nobody has fetched.
func (s System) DeleteScratch(ctx context.Context, spec job.Spec) error {
	var errs []error
	for _, folder := range []job.Location{spec.Work(), spec.Results()} {
		if err := s.Store.DeleteFolder(ctx, folder); !errors.Is(err, store.ErrNotFound) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
