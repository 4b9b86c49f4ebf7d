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
// another End. A store that refuses does not hold up the queue's part: the
// error is returned, and the sweep tries again.
func (s System) End(ctx context.Context, status job.Status) error {
	spec := status.Spec
	storeErr := errors.Join(ClearWork(ctx, s.Store, spec.Work()), s.discardStrays(ctx, status))
	if status.State != job.Succeeded && spec.Out == spec.Results() {
		storeErr = errors.Join(storeErr, s.deleteFolder(ctx, spec.Results()))
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := s.Queue.DeleteLedger(ctx, spec.ID); err != nil {
		return err
	}
	if err := s.Queue.DeleteStrikes(ctx, spec.ID); err != nil {
		return err
	}
	if err := s.Queue.ReleaseClaim(ctx, spec.Out, spec.ID); err != nil {
		return err
	}
	return errors.Join(s.Queue.PurgeTasks(ctx, spec.ID), storeErr)
}

func (s System) deleteFolder(ctx context.Context, folder job.Location) error {
	return unlessMissing(s.Store.DeleteFolder(ctx, folder))
}

// discardStrays drops the uploads that have no note: empty ones, whose writer died
// or never heard their ID, and those of an earlier job that lost its notes. Since
// they could be anyone's, they are taken only while OUT is surely this job's.
func (s System) discardStrays(ctx context.Context, status job.Status) error {
	if owns, err := s.ownsOut(ctx, status); !owns {
		return err
	}
	return unlessMissing(forEach(ctx, status.Spec.OutputNames(), func(ctx context.Context, name string) error {
		strays, err := s.Store.Staged(ctx, status.Spec.Out.Join(name))
		if err != nil || len(strays) == 0 {
			return err
		}
		// Asked after listing: if the claim still stands, no later job's upload
		// is in the list, however long this process is paused from here on.
		if owns, err := s.ownsOut(ctx, status); !owns {
			return err
		}
		return forEach(ctx, strays, s.Store.Discard)
	}))
}

func (s System) ownsOut(ctx context.Context, status job.Status) (bool, error) {
	switch spec := status.Spec; {
	case spec.MapTasks == 0:
		return false, nil // it may have been refused because OUT is another's
	case spec.Out == spec.Results():
		return true, nil
	case status.State != job.Succeeded && (s.Embedded || status.OutTaken):
		return false, nil // a claim keeps out only those who use the same NATS
	default:
		return s.Queue.HoldsClaim(ctx, spec.Out, spec.ID)
	}
}

// unlessMissing passes over what is gone, such as a bucket, as nothing is left of it.
func unlessMissing(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
