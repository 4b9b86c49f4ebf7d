package queue

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
)

// ErrNoJob means that NATS holds no status for an ID.
var ErrNoJob = errors.New("no such job")

// IsMissing reports whether an error means that NATS has no such job, or not even the stream that would hold it.
func IsMissing(err error) bool {
	return errors.Is(err, ErrNoJob) || errors.Is(err, jetstream.ErrStreamNotFound)
}

func statusKey(id job.ID) string      { return "job." + string(id) }
func changedSubject(id job.ID) string { return "wordmill.changed." + string(id) }

// CreateStatus starts a job's record, and lists the job for the sweep.
func (q *Queue) CreateStatus(ctx context.Context, status job.Status) error {
	if err := q.markUnswept(ctx, status.Spec.ID); err != nil {
		return err
	}
	_, err := create(ctx, q, statusKey(status.Spec.ID), status)
	return err
}

// Status reads a job's record as it is now.
func (q *Queue) Status(ctx context.Context, id job.ID) (Record[job.Status], error) {
	if !id.Valid() {
		return Record[job.Status]{}, fmt.Errorf("%w: %q", ErrNoJob, id)
	}
	record, err := get[job.Status](ctx, q, statusKey(id))
	if err == nil && record.Revision == 0 {
		err = fmt.Errorf("%w: %s", ErrNoJob, id)
	}
	return record, err
}

// UpdateStatus changes a job's record by compare-and-set, unless change returns
// false, and gives the status as it then stands. change may run several times.
// It never sees a job that has ended, since that status is final, and a move
// that the job's state does not allow is not stored.
func (q *Queue) UpdateStatus(ctx context.Context, id job.ID, change func(*Record[job.Status]) bool) (job.Status, error) {
	changed := false
	record, err := update(ctx, q, statusKey(id), func(record *Record[job.Status]) bool {
		before := record.Value
		if record.Revision == 0 || before.State.Ended() || !change(record) {
			return false
		}
		if next := record.Value.State; next != before.State && !before.State.CanMoveTo(next) {
			record.Value = before
			return false
		}
		if record.Value.State.Ended() {
			record.Value.Ended = time.Now().UTC()
		}
		changed = true
		return true
	})
	if err == nil && record.Revision == 0 {
		err = fmt.Errorf("%w: %s", ErrNoJob, id)
	}
	if changed {
		_ = q.conn.Publish(changedSubject(id), nil) // only a hint: watchers poll too
	}
	return record.Value, err
}

// WatchStatus yields a job's status at once, whenever it may have changed, and
// every so often in between. An error, such as the end of ctx, is the last item.
func (q *Queue) WatchStatus(ctx context.Context, id job.ID) iter.Seq2[job.Status, error] {
	return func(yield func(job.Status, error) bool) {
		for record, err := range q.watchStatus(ctx, id, q.Timing().StatusPoll()) {
			if !yield(record.Value, err) {
				return
			}
		}
	}
}

// AwaitStatusChange returns a job's record as soon as it is newer than seen. If the
// same record comes back, whoever should be sending heartbeats there has stopped.
func (q *Queue) AwaitStatusChange(ctx context.Context, seen Record[job.Status]) (Record[job.Status], error) {
	checksLeft := 7
	for now, err := range q.watchStatus(ctx, seen.Value.Spec.ID, q.Timing().LivenessCheck()) {
		if err != nil || now.Revision != seen.Revision {
			return now, err
		}
		if checksLeft--; checksLeft == 0 {
			break
		}
	}
	return seen, nil
}

func (q *Queue) watchStatus(ctx context.Context, id job.ID, poll time.Duration) iter.Seq2[Record[job.Status], error] {
	return func(yield func(Record[job.Status], error) bool) {
		changed := make(chan struct{}, 1)
		subscription, err := q.conn.Subscribe(changedSubject(id), func(*nats.Msg) {
			select {
			case changed <- struct{}{}:
			default:
			}
		})
		if err != nil {
			yield(Record[job.Status]{}, err)
			return
		}
		defer func() { _ = subscription.Unsubscribe() }()
		for {
			record, err := q.Status(ctx, id)
			if !yield(record, err) || err != nil {
				return
			}
			select {
			case <-changed:
			case <-time.After(poll):
			case <-ctx.Done():
			}
		}
	}
}

// Statuses yields the jobs that changed after a revision, least recently changed first.
func (q *Queue) Statuses(ctx context.Context, after uint64) iter.Seq2[Record[job.Status], error] {
	return scan[job.Status](ctx, q, q.state, statePrefix+statusKey("*"), after)
}

// DeleteStatus forgets a job.
func (q *Queue) DeleteStatus(ctx context.Context, id job.ID) error {
	for _, key := range []string{unfetchedKey(id), fetchedKey(id), statusKey(id)} {
		if err := q.remove(ctx, key, 0); err != nil {
			return err
		}
	}
	return nil
}
