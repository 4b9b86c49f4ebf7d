package queue

import (
	"context"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// A task's crash record lists the attempts that began after a redelivery and have
// not ended. An attempt is added before it starts, because a dead worker cannot
// write anything. While it lives it sends heartbeats by rewriting the record, so
// a record that stays unchanged lists only attempts that crashed.

// The subject is part of the stored format, so it keeps its name.
func crashKey(id job.ID, task string) string { return "strikes." + string(id) + "." + task }

func (q *Queue) updateCrashRecord(ctx context.Context, task job.Task, change func(*Record[[]job.Attempt]) bool) error {
	_, err := update(ctx, q, crashKey(task.Job, task.Name()), change)
	return err
}

// UnfinishedAttempts counts the attempts in a task's crash record, dead or alive.
func (q *Queue) UnfinishedAttempts(ctx context.Context, task job.Task) (int, error) {
	record, err := get[[]job.Attempt](ctx, q, crashKey(task.Job, task.Name()))
	return len(record.Value), err
}

// BeginAttempt adds an attempt to its task's crash record.
func (q *Queue) BeginAttempt(ctx context.Context, task job.Task, attempt job.Attempt) error {
	return q.updateCrashRecord(ctx, task, func(record *Record[[]job.Attempt]) bool {
		if slices.Contains(record.Value, attempt) {
			return false
		}
		record.Value = append(record.Value, attempt)
		return true
	})
}

// KeepAttemptAlive sends an attempt's heartbeats until ctx ends.
func (q *Queue) KeepAttemptAlive(ctx context.Context, task job.Task, attempt job.Attempt) {
	for sleep.For(ctx, q.Timing().Heartbeat()) == nil {
		_ = q.updateCrashRecord(ctx, task, func(record *Record[[]job.Attempt]) bool { return slices.Contains(record.Value, attempt) })
	}
}

// EndAttempt records that an attempt left its worker alive.
func (q *Queue) EndAttempt(ctx context.Context, task job.Task, attempt job.Attempt) error {
	return q.updateCrashRecord(ctx, task, func(record *Record[[]job.Attempt]) bool {
		at := slices.Index(record.Value, attempt)
		if at >= 0 {
			record.Value = slices.Delete(record.Value, at, at+1)
		}
		return at >= 0
	})
}

// CrashedAttempts watches a task's crash record for a lease. It returns zero if
// it sees a heartbeat, and otherwise the number of attempts in the record.
func (q *Queue) CrashedAttempts(ctx context.Context, task job.Task) (int, error) {
	const checks = 10
	key := crashKey(task.Job, task.Name())
	seen, err := get[[]job.Attempt](ctx, q, key)
	if err != nil {
		return 0, err
	}
	for range checks {
		if err := sleep.For(ctx, q.Timing().LivenessCheck()); err != nil {
			return 0, err
		}
		if now, err := get[[]job.Attempt](ctx, q, key); err != nil || now.Revision != seen.Revision {
			return 0, err
		}
	}
	return len(seen.Value), nil
}

// DeleteCrashRecords forgets those of all of a job's tasks.
func (q *Queue) DeleteCrashRecords(ctx context.Context, id job.ID) error {
	return q.remove(ctx, crashKey(id, "*"), 0)
}
