package queue

import (
	"context"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
)

// A strike is an attempt at a redelivered task that began and was never heard
// of again. It is recorded beforehand, since a dead worker records nothing. A
// living attempt keeps renewing its strike, which tells it from a dead one's.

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

// KeepStriking shows that an attempt is alive, until ctx ends.
func (q *Queue) KeepStriking(ctx context.Context, task job.Task, attempt job.Attempt) {
	for pause(ctx, q.config.Lease/5) == nil {
		_, _ = update(ctx, q, strikeKey(task.Job, task.Name()), func(record *Record[[]job.Attempt]) bool {
			return slices.Contains(record.Value, attempt)
		})
	}
}

// DeadStrikes watches a task's strikes for a lease, and counts them unless one
// shows life. Its looks are counted, so an outage of NATS does not pass for silence.
func (q *Queue) DeadStrikes(ctx context.Context, task job.Task) (int, error) {
	const looks = 10
	key := strikeKey(task.Job, task.Name())
	seen, err := get[[]job.Attempt](ctx, q, key)
	if err != nil {
		return 0, err
	}
	for range looks {
		if err := pause(ctx, q.config.Lease/looks); err != nil {
			return 0, err
		}
		if now, err := get[[]job.Attempt](ctx, q, key); err != nil || now.Revision != seen.Revision {
			return 0, err
		}
	}
	return len(seen.Value), nil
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
