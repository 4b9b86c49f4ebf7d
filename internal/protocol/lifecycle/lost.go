package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// When NATS loses its storage, it loses the only list of what each job has in the
// store. A process that still has a job's status in memory treats the job as failed,
// and so cleans up after it. What nobody remembers, the sweep finds by its age.

const lostCause = "NATS has lost all records of the job, probably because its storage was wiped or replaced: " +
	"give NATS storage that outlives a restart, and run the job again"

// IsLost reports whether a status stands in for one that NATS has lost.
func IsLost(status job.Status) bool { return status.Error == lostCause }

// Watch is Queue.WatchStatus, except that a job whose status disappears ends as failed.
func (s System) Watch(ctx context.Context, id job.ID) iter.Seq2[job.Status, error] {
	return func(yield func(job.Status, error) bool) {
		for last := (job.Status{}); ; {
			for status, err := range s.Queue.WatchStatus(ctx, id) {
				if last.Spec.ID != "" && queue.IsMissing(err) {
					status, err = s.ConfirmLoss(ctx, last)
				}
				if last = status; !yield(status, err) || err != nil {
					return
				}
			}
		}
	}
}

// ConfirmLoss looks a few more times for a status that has gone missing, because a
// server that has just restarted may not know of it yet. It returns the status if it
// is found, and otherwise a failed copy of the last one that was seen.
func (s System) ConfirmLoss(ctx context.Context, last job.Status) (job.Status, error) {
	const looks = 3
	for range looks {
		if err := sleep.For(ctx, s.Queue.Timing().LivenessCheck()); err != nil {
			return last, err
		}
		if record, err := s.Queue.Status(ctx, last.Spec.ID); !queue.IsMissing(err) {
			return record.Value, err
		}
	}
	last.State, last.Error, last.Ended = job.Failed, lostCause, time.Now().UTC()
	return last, nil
}

// removeLost removes from scratch the jobs that are older than the retention and have no status.
func (s Sweep) removeLost(ctx context.Context, now time.Time) error {
	if s.Scratch == "" {
		return nil
	}
	var ids []job.ID
	for _, folder := range []job.Location{s.Scratch.Join("jobs"), s.Scratch.Join("results")} {
		old, err := s.jobsBefore(ctx, folder, now.Add(-s.Retention))
		if err != nil {
			return fmt.Errorf("looking for jobs that NATS has lost: %w", err)
		}
		ids = append(ids, old...)
	}
	slices.Sort(ids)
	var troubles []error
	for _, id := range slices.Compact(ids) {
		if _, err := s.Queue.Status(ctx, id); !errors.Is(err, queue.ErrNoJob) {
			continue
		}
		spec := job.Spec{ID: id, Scratch: s.Scratch}
		spec.Out = spec.Results() // The real OUT is not known, but the job's records of its uploads name them.
		status, err := s.ConfirmLoss(ctx, job.Status{Spec: spec})
		if err == nil && IsLost(status) {
			err = s.Destination(spec).Recover(ctx, status)
		}
		troubles = append(troubles, err)
	}
	return errors.Join(troubles...)
}

// jobsBefore lists the jobs that have files in a folder and were submitted before some time.
// S3 lists keys in order and IDs sort by time, so this usually takes one request.
func (s Sweep) jobsBefore(ctx context.Context, folder job.Location, limit time.Time) (ids []job.ID, _ error) {
	for object, err := range s.Store.List(ctx, folder) {
		if errors.Is(err, store.ErrNotFound) {
			break // The first job makes the bucket.
		} else if err != nil {
			return nil, err
		}
		path, _ := object.Location.Below(folder)
		name, _, inFolder := strings.Cut(path, "/")
		submitted, isID := job.ID(name).Time()
		switch {
		case !isID || !inFolder:
		case !submitted.Before(limit):
			return ids, nil
		case len(ids) == 0 || ids[len(ids)-1] != job.ID(name):
			ids = append(ids, job.ID(name))
		}
	}
	return ids, nil
}
