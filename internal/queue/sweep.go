package queue

import (
	"context"
	"iter"
	"time"

	"github.com/wordmill/wordmill/internal/job"
)

// A job is marked unswept before it has written anything, and stays so until
// some time after its end. The sweep visits these jobs, not all that are kept.

func unsweptKey(id job.ID) string { return "unswept." + string(id) }

func (q *Queue) markUnswept(ctx context.Context, id job.ID) error {
	_, err := update(ctx, q, unsweptKey(id), func(record *Record[job.ID]) bool {
		record.Value = id
		return record.Revision == 0
	})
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

// TakeSweepTurn picks one caller in each interval, so that the cost of sweeping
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
