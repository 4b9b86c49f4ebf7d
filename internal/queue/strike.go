package queue

import (
	"context"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
)

// A strike is an attempt at a redelivered task that began and was never heard
// of again. It is recorded beforehand, since a dead worker records nothing.

func strikeKey(id job.ID, task string) string { return "strikes." + string(id) + "." + task }

// Strikes counts a task's strikes.
func (q *Queue) Strikes(ctx context.Context, task job.Task) (int, error) {
	record, err := get[[]job.Attempt](ctx, q, strikeKey(task.Job, task.Name()))
	return len(record.Value), err
}

// AddStrike records that an attempt is about to begin.
func (q *Queue) AddStrike(ctx context.Context, task job.Task, attempt job.Attempt) error {
	_, err := update(ctx, q, strikeKey(task.Job, task.Name()), func(record *Record[[]job.Attempt]) bool {
		if slices.Contains(record.Value, attempt) {
			return false
		}
		record.Value = append(record.Value, attempt)
		return true
	})
	return err
}

// TakeBackStrike records that an attempt left its worker alive.
func (q *Queue) TakeBackStrike(ctx context.Context, task job.Task, attempt job.Attempt) error {
	_, err := update(ctx, q, strikeKey(task.Job, task.Name()), func(record *Record[[]job.Attempt]) bool {
		at := slices.Index(record.Value, attempt)
		if at >= 0 {
			record.Value = slices.Delete(record.Value, at, at+1)
		}
		return at >= 0
	})
	return err
}

// DeleteStrikes forgets all of a job's strikes.
func (q *Queue) DeleteStrikes(ctx context.Context, id job.ID) error {
	return q.remove(ctx, strikeKey(id, "*"), 0)
}
