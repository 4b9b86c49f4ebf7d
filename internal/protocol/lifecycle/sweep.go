package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// Sweep is the periodic clean-up of what dead processes left. It finds its work through the
// jobs' records and the folders in scratch that are named by a job's ID, so it deletes only what Wordmill wrote.
type Sweep struct {
	System
	// Settle is how long after its end a job is cleaned up a second time, to
	// catch what a task wrote late and did not live to remove.
	Settle    time.Duration
	Retention time.Duration
	// Scratch, if set, is searched for jobs that NATS has lost.
	Scratch job.Location
}

// NewSweep returns the sweep with its usual times.
func (s System) NewSweep(scratch job.Location) Sweep {
	return Sweep{System: s, Settle: s.Queue.Timing().SweepInterval(), Retention: job.Retention, Scratch: scratch}
}

// Repeat takes a worker's share of the sweeps until ctx ends. It tries the first at once,
// since an autoscaled worker may not live for a whole interval. While able
// returns false, it leaves the sweeps to the other workers.
func (s Sweep) Repeat(ctx context.Context, worker string, able func() bool, onError func(error)) {
	interval := s.Queue.Timing().SweepInterval()
	for {
		if able() {
			if err := s.runIfDue(ctx, worker, interval); err != nil && ctx.Err() == nil {
				onError(err)
			}
		}
		if sleep.For(ctx, interval) != nil {
			return
		}
	}
}

func (s Sweep) runIfDue(ctx context.Context, worker string, interval time.Duration) error {
	due, err := s.Queue.TakeSweepTurn(ctx, worker, interval)
	// A full NATS cannot record whose turn it is, and the sweep is what makes room.
	if due || errors.Is(err, queue.ErrFull) {
		return s.Run(ctx)
	}
	return err
}

// Run sweeps once. If the clean-up of one job fails, it goes on with the others.
func (s Sweep) Run(ctx context.Context) error {
	now, err := s.Queue.Now(ctx)
	if err != nil {
		return err
	}
	var troubles []error
	for entry, err := range s.Queue.Unswept(ctx) {
		if err != nil {
			return err
		}
		if err := s.visit(ctx, entry, now); err != nil {
			troubles = append(troubles, fmt.Errorf("job %s: %w", entry.Value, err))
		}
	}
	for record, err := range s.Queue.Statuses(ctx, 0) {
		if err != nil {
			return err
		}
		if now.Sub(record.Written) < s.Retention {
			break
		}
		if record.Value.State.Ended() {
			if err := s.expire(ctx, record.Value, now.Sub(record.Written)); err != nil {
				troubles = append(troubles, fmt.Errorf("job %s: %w", record.Value.Spec.ID, err))
			}
		}
	}
	return errors.Join(append(troubles, s.removeLost(ctx, now))...)
}

func (s Sweep) visit(ctx context.Context, entry queue.Record[job.ID], now time.Time) error {
	record, err := s.Queue.Status(ctx, entry.Value)
	status, quiet := record.Value, now.Sub(record.Written)
	switch {
	case errors.Is(err, queue.ErrNoJob) && now.Sub(entry.Written) >= s.Settle:
		return s.Queue.MarkSwept(ctx, entry.Value)
	case errors.Is(err, queue.ErrNoJob) || errors.Is(err, job.ErrNewerFormat):
		return nil
	case err != nil:
		return err
	case status.State.Ended():
		if quiet < s.Settle {
			return nil
		}
		if err := s.End(ctx, status); err != nil {
			return err
		}
		return s.Queue.MarkSwept(ctx, entry.Value)
	case status.State.Stoppable() && status.Spec.Overdue():
		status, err = s.Fail(ctx, entry.Value, ErrTimedOut)
	case quiet < s.Queue.Timing().Duration():
	case status.State == job.Submitting:
		status, err = s.FailIfAbandoned(ctx, record)
	default:
		status, err = s.failIfStranded(ctx, status)
	}
	if err != nil || !status.State.Ended() {
		return err
	}
	return s.End(ctx, status)
}

var errStranded = errors.New("NATS no longer holds the job's tasks, having lost them or run out of storage: run the job again")

// failIfStranded fails a job that has no task left, and so can never finish. A task is
// acknowledged only after its successors are queued, so a healthy job always has one.
func (s Sweep) failIfStranded(ctx context.Context, status job.Status) (job.Status, error) {
	if has, err := s.Queue.HasTasks(ctx, status.Spec.ID); has || err != nil {
		return status, err
	}
	return s.FailCommitting(ctx, status.Spec.ID, errStranded)
}

// retentionsToGiveUp is for how many times the retention a job is kept whose scratch cannot be deleted.
const retentionsToGiveUp = 4

// expire removes what is left of a job that ended some time ago, and then its status. The status
// is what leads a sweep to the job's data, so it stays while the store refuses to delete that. The
// workers may never get that right, so only wrong credentials keep the status without a limit.
func (s Sweep) expire(ctx context.Context, status job.Status, age time.Duration) error {
	id := status.Spec.ID
	if err := s.Queue.ReleaseKey(ctx, status.Spec.Key, id); err != nil {
		return err
	}
	endErr, scratchErr := s.End(ctx, status), s.DeleteScratch(ctx, status.Spec)
	storeErr := errors.Join(endErr, scratchErr)
	if errors.Is(storeErr, store.ErrBadCredentials) || scratchErr != nil && age < retentionsToGiveUp*s.Retention {
		return storeErr
	}
	if err := s.Queue.MarkSwept(ctx, id); err != nil {
		return err
	}
	return errors.Join(storeErr, s.Queue.DeleteStatus(ctx, id))
}
