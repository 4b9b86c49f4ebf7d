package queue

import (
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
)

// What is in this file serves those who only look. It makes no consumer, so a
// user with no right to write anything can do all of it.

// ErrDenied is in the error of a request that the NATS user may not make.
var ErrDenied = nats.ErrPermissionViolation

// GatherStatuses is Statuses for thousands of jobs. One that changes meanwhile may be there twice.
func (q *Queue) GatherStatuses(ctx context.Context, after uint64) ([]Record[job.Status], error) {
	records, err := gather[job.Status](ctx, q, q.state, statePrefix+statusKey("*"), after)
	if err != nil {
		return nil, err
	}
	if len(records) > 0 {
		after = records[len(records)-1].Revision
	}
	// A status that was rewritten before its turn came has moved to the end.
	for record, err := range q.Statuses(ctx, after) {
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// GatherHistory reads the events of a job that came after a revision, oldest first.
func (q *Queue) GatherHistory(ctx context.Context, id job.ID, after uint64) ([]Record[job.Event], error) {
	return gather[job.Event](ctx, q, q.history, historyPrefix+string(id), after)
}

// gather reads what scan would, as far as the stream goes now, in several stretches at once.
func gather[T any](ctx context.Context, q *Queue, stream jetstream.Stream, filter string, after uint64) ([]Record[T], error) {
	var first, last uint64
	err := q.retry(ctx, func(ctx context.Context) error {
		oldest, err := stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(filter))
		if err != nil {
			return err
		}
		newest, err := stream.GetLastMsgForSubject(ctx, filter)
		if err == nil {
			first, last = oldest.Sequence, max(oldest.Sequence, newest.Sequence)
		}
		return err
	})
	if err != nil {
		return nil, ignore(err, jetstream.ErrMsgNotFound)
	}

	length := max((last-first)/requestsAtOnce+1, requestsAtOnce)
	stretches := make([][]Record[T], (last-first)/length+1)
	group, ctx := errgroup.WithContext(ctx)
	for i := range stretches {
		start := first + uint64(i)*length
		group.Go(func() error {
			for record, err := range scan[T](ctx, q, stream, filter, start-1) {
				if err != nil || record.Revision > min(start+length-1, last) {
					return err
				}
				stretches[i] = append(stretches[i], record)
			}
			return nil
		})
	}
	err = group.Wait()
	return slices.Concat(stretches...), err
}

// PeekLedger is OpenLedger with no wait for a ledger that is missing: that gives nil.
func (q *Queue) PeekLedger(ctx context.Context, id job.ID) (*Ledger, error) {
	l := &Ledger{queue: q, id: id}
	err := q.retry(ctx, func(ctx context.Context) (err error) {
		l.stream, err = q.js.Stream(ctx, LedgerStream(id))
		return err
	})
	if err != nil {
		return nil, ignore(err, jetstream.ErrStreamNotFound)
	}
	l.Length = l.stream.CachedInfo().State.LastSeq
	return l, nil
}

// HearAllReports is HearReports for every job.
func (q *Queue) HearAllReports(hear func(job.Report)) (stop func(), err error) {
	return q.HearReports("*", hear)
}

// Find reads the status of the job that has some ID or, failing that, holds it as a key.
func (q *Queue) Find(ctx context.Context, idOrKey string) (job.Status, error) {
	record, unknown := q.Status(ctx, job.ID(idOrKey))
	if !errors.Is(unknown, ErrNoJob) {
		return record.Value, unknown
	}
	id, err := q.KeyHolder(ctx, idOrKey)
	if err != nil {
		return job.Status{}, err
	}
	if id == "" {
		return job.Status{}, unknown
	}
	record, err = q.Status(ctx, id)
	return record.Value, err
}
