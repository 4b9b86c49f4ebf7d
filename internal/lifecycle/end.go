package lifecycle

import (
	"context"
	"errors"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

// End removes all that an ended job leaves, except its status and its output.
//
// The tasks go last, so that a crash on the way is followed by a redelivery and
// another End. A store that refuses does not hold up the queue's part: the
// error is returned, and the sweep tries again.
func (s System) End(ctx context.Context, status job.Status) error {
	spec := status.Spec
	storeErr := errors.Join(s.discardCommitted(ctx, status), s.discardStrays(ctx, status), s.deleteFolder(ctx, spec.Work()))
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

// discardCommitted drops the staged files that the ledger knows of.
func (s System) discardCommitted(ctx context.Context, status job.Status) error {
	if status.State == job.Succeeded {
		return nil
	}
	var handles []job.Handle
	ledger, err := s.Queue.OpenLedger(ctx, status.Spec.ID)
	if err == nil {
		first, _ := status.Spec.Sequences(job.Reduce)
		for entry, readErr := range ledger.Read(ctx, first, ledger.Length) {
			handles, err = append(handles, entry.Staged...), readErr
		}
	}
	if err != nil && !errors.Is(err, queue.ErrJobEnded) {
		return err
	}
	return unlessMissing(forEach(ctx, handles, s.Store.Discard))
}

// discardStrays drops what attempts staged and died before committing. Such an
// upload does not say whose it is, so it is taken only while OUT is surely this job's.
func (s System) discardStrays(ctx context.Context, status job.Status) error {
	spec := status.Spec
	if status.State != job.Succeeded && (s.Embedded || status.OutTaken) {
		return nil
	}
	if held, err := s.Queue.HoldsClaim(ctx, spec.Out, spec.ID); !held {
		return err
	}
	return unlessMissing(forEach(ctx, spec.OutputNames(), func(ctx context.Context, name string) error {
		strays, err := s.Store.Staged(ctx, spec.Out.Join(name))
		if err != nil || len(strays) == 0 {
			return err
		}
		// Asked after listing: if the claim still stands, no later job's upload
		// is in the list, however long this process is paused from here on.
		if held, err := s.Queue.HoldsClaim(ctx, spec.Out, spec.ID); !held {
			return err
		}
		return forEach(ctx, strays, s.Store.Discard)
	}))
}

// unlessMissing passes over a bucket that is gone, as nothing is left in it.
func unlessMissing(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
