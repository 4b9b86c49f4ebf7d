package queue

import (
	"context"
	"iter"
	"time"

	"github.com/wordmill/wordmill/internal/job"
)

// The sweep keeps a list of the jobs that may have left something behind, so that
// it need not visit every job of the last seven days. A job is put on the list
// before it writes anything else, and is taken off some time after its end.

func unsweptKey(id job.ID) string { return "unswept." + string(id) }

// markUnswept puts a new job on the sweep's list. As this is the job's first
// write, it is also where a job is refused if the state stream has no room for it.
func (q *Queue) markUnswept(ctx context.Context, id job.ID) error {
	if err := q.checkRoomForJob(ctx); err != nil {
		return err
	}
	_, err := create(ctx, q, unsweptKey(id), id)
	return err
}

// Unswept yields the jobs that may still have left something behind.
func (q *Queue) Unswept(ctx context.Context) iter.Seq2[Record[job.ID], error] {
	return scan[job.ID](ctx, q, q.state, statePrefix+unsweptKey("*"), 0)
}

// MarkSwept takes a job off the sweep's list.
func (q *Queue) MarkSwept(ctx context.Context, id job.ID) error {
	return q.remove(ctx, unsweptKey(id), 0)
}

// TakeSweepTurn returns true to one caller in each interval, so that the cost of sweeping
// does not grow with the number of workers.
func (q *Queue) TakeSweepTurn(ctx context.Context, worker string, interval time.Duration) (bool, error) {
	now, err := q.Now(ctx)
	if err != nil {
		return false, err
	}
	due := false
	_, err = update(ctx, q, "sweep", func(record *Record[string]) bool {
		record.Value = worker
		due = now.Sub(record.Written) >= interval
		return due
	})
	return due && err == nil, err
}
