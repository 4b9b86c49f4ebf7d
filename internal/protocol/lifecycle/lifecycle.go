// Package lifecycle ends jobs: it publishes, fails or cancels them, and cleans
// up after them.
//
// There is no master, so these steps fall to whichever process gets there: a
// worker, submit or jobctl. Each step may be cut short, repeated, run by two
// processes at once, or resumed long after the job is over, and must then do no harm.
package lifecycle

import (
	"context"
	"errors"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/store"
)

// ErrTimedOut is the cause of failure for a job that passed its deadline.
var ErrTimedOut = errors.New("the job ran past its --timeout")

// System is the queue and the store that jobs run on.
type System struct {
	Queue *queue.Queue
	Store store.Store
	// Embedded is nil on a cluster.
	Embedded *Embedded
}

// Embedded is a system whose client, queue and only worker are in one process. That worker has
// nobody to pass a task to, ends with the client, and runs as the user who submitted the job.
type Embedded struct {
	// Cores is the number of tasks at once.
	Cores int
	// Pipes carries input from the client to the map tasks.
	Pipes *input.SharedPipes
}

// Pipes returns those of an embedded system, or nil.
func (s System) Pipes() *input.SharedPipes {
	if s.Embedded == nil {
		return nil
	}
	return s.Embedded.Pipes
}

// Destination is where a job's result goes.
func (s System) Destination(spec job.Spec) destination.Destination {
	return destination.Of(spec, s.Queue, s.Store)
}

// Fail ends a job that is not committing yet, and returns its status either way.
func (s System) Fail(ctx context.Context, id job.ID, cause error) (job.Status, error) {
	return s.stop(ctx, id, job.Failed, cause, stoppable)
}

// Cancel ends a job that is not committing yet, and returns its status either way.
func (s System) Cancel(ctx context.Context, id job.ID, reason error) (job.Status, error) {
	return s.stop(ctx, id, job.Cancelled, reason, stoppable)
}

func stoppable(record *queue.Record[job.Status]) bool { return record.Value.State.Stoppable() }

// StopOwn fails or cancels a job that is not committing yet, unless another
// submit has attached to it since. It returns the status either way.
func (s System) StopOwn(ctx context.Context, id job.ID, owner string, state job.State, cause error) (job.Status, error) {
	return s.stop(ctx, id, state, cause, func(record *queue.Record[job.Status]) bool {
		return stoppable(record) && record.Value.Owner == owner
	})
}

// FailCommitting ends a job even if it is committing. It is for the task that
// publishes, and for a job that has lost that task.
func (s System) FailCommitting(ctx context.Context, id job.ID, cause error) (job.Status, error) {
	return s.stop(ctx, id, job.Failed, cause, func(*queue.Record[job.Status]) bool { return true })
}

func (s System) stop(
	ctx context.Context, id job.ID, state job.State, cause error, allowed func(*queue.Record[job.Status]) bool,
) (job.Status, error) {
	change := func(record *queue.Record[job.Status]) bool {
		if !allowed(record) {
			return false
		}
		record.Value.State, record.Value.Error = state, job.Cause(cause)
		record.Value.OutTaken = errors.Is(cause, store.ErrTaken)
		return true
	}
	status, err := s.Queue.UpdateStatus(ctx, id, change)
	if !errors.Is(err, queue.ErrFull) {
		return status, err
	}
	// NATS is too full to store the new status, so the job's tasks and ledger go first.
	// If this process dies now, the sweep finds a job without tasks and fails it.
	if err := errors.Join(s.Queue.PurgeTasks(ctx, id), s.Queue.DeleteLedger(ctx, id)); err != nil {
		return status, err
	}
	return s.Queue.UpdateStatus(ctx, id, change)
}
