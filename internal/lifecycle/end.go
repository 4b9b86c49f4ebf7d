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
// they could be anyone's, they are taken only while no other job can need them.
func (s System) discardStrays(ctx context.Context, status job.Status) error {
	if may, err := s.mayTakeStrays(ctx, status); !may {
		return err
	}
	return unlessMissing(forEach(ctx, status.Spec.OutputNames(), func(ctx context.Context, name string) error {
		strays, err := s.Store.Staged(ctx, status.Spec.Out.Join(name))
		if err != nil || len(strays) == 0 {
			return err
		}
		// Asked after listing: if the answer stands, the list holds no upload that
		// will be published, however long this process is paused from here on.
		if may, err := s.mayTakeStrays(ctx, status); !may {
			return err
		}
		return forEach(ctx, strays, s.Store.Discard)
	}))
}

func (s System) mayTakeStrays(ctx context.Context, status job.Status) (bool, error) {
	switch spec := status.Spec; {
	case spec.MapTasks == 0:
		return false, nil // it may have been refused because OUT is another's
	case spec.Out == spec.Results():
		return true, nil
	case status.State != job.Succeeded && (s.Embedded || status.OutTaken):
		return false, nil // a claim keeps out only those who use the same NATS
	}
	held, err := s.Queue.HoldsClaim(ctx, status.Spec.Out, status.Spec.ID)
	if held || err != nil || status.State != job.Succeeded {
		return held, err
	}
	// Nothing more can be published beside a marker, and --overwrite deletes it before anything is staged.
	_, err = s.Store.Stat(ctx, status.Marker.Location)
	return err == nil, unlessMissing(err)
}

// unlessMissing passes over what is gone, such as a bucket, as nothing is left of it.
func unlessMissing(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
