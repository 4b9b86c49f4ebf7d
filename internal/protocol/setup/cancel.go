package setup

import (
	"context"
	"errors"
	"fmt"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

// ErrTooLate means that a job is past the point at which it could be cancelled.
var ErrTooLate = errors.New("it is too late to cancel")

// CancelJob cancels the job that has an ID or a key. With ErrTooLate, it returns the job's status too.
func (s Services) CancelJob(ctx context.Context, q *queue.Queue, idOrKey, reason string) (job.Status, error) {
	status, err := q.Find(ctx, idOrKey)
	if err != nil {
		return status, err
	}
	switch status, err = (lifecycle.System{Queue: q}).Cancel(ctx, status.Spec.ID, errors.New(reason)); {
	case err != nil:
		return status, err
	case status.State == job.Committing:
		return status, fmt.Errorf("%w job %s, which is publishing its output", ErrTooLate, status.Spec.ID)
	case status.State != job.Cancelled:
		return status, fmt.Errorf("%w job %s, which has %s", ErrTooLate, status.Spec.ID, status.State)
	}
	s.cleanUp(ctx, q, status)
	return status, nil
}

// cleanUp deletes a cancelled job's working data now, which otherwise the next worker
// does. It starts only if these settings name the job's scratch and can list it. Otherwise
// it would delete no data, and yet remove the tasks that bring a worker to do so.
func (s Services) cleanUp(ctx context.Context, q *queue.Queue, status job.Status) {
	if scratch, _ := s.ScratchLocation(); scratch == "" || scratch != status.Spec.Scratch {
		return
	}
	files, err := s.OpenStore("", ClientPatience, nil)
	if err != nil {
		return
	}
	defer CloseStore(files)
	ctx, cancel := context.WithTimeout(store.WithoutWaiting(ctx), q.Timing().CleanupTimeout())
	defer cancel()
	for _, err := range files.List(ctx, status.Spec.Work()) {
		if err == nil {
			_ = lifecycle.System{Queue: q, Store: files}.End(ctx, status) // the periodic clean-up tries again
		}
		return
	}
}
