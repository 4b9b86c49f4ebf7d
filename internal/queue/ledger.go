package queue

import (
	"context"
	"errors"
	"iter"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// ErrJobEnded means that the job is over, so the caller should stop its work for it.
var ErrJobEnded = errors.New("the job has ended")

// requestsAtOnce is how many requests a bulk read or write sends together, to save round trips.
const requestsAtOnce = 32

// LedgerStream names the stream of a job's commits.
func LedgerStream(id job.ID) string { return "WORDMILL_LEDGER_" + string(id) }

func ledgerSubject(id job.ID, task string) string {
	return "wordmill.ledger." + string(id) + "." + task
}

// Entry is a commit and its sequence number in the ledger. The numbers start at 1
// and have no gaps, so each says how many tasks were done when its commit was made.
type Entry struct {
	job.Commit
	Sequence uint64
}

// Ledger holds the first commit of each of a job's tasks, and nothing else. Once
// the job has ended and the ledger is deleted, its methods return ErrJobEnded.
type Ledger struct {
	queue  *Queue
	id     job.ID
	stream jetstream.Stream
	// Length is the number of commits when the ledger was opened.
	Length uint64
}

// DeleteLedger removes a job's ledger, if it has one.
func (q *Queue) DeleteLedger(ctx context.Context, id job.ID) error {
	return q.retry(ctx, func(ctx context.Context) error {
		return ignore(q.js.DeleteStream(ctx, LedgerStream(id)), jetstream.ErrStreamNotFound)
	})
}

// OpenLedger finds a job's ledger.
func (q *Queue) OpenLedger(ctx context.Context, id job.ID) (*Ledger, error) {
	l := &Ledger{queue: q, id: id}
	err := l.retry(ctx, func(ctx context.Context) (err error) {
		l.stream, err = q.js.Stream(ctx, LedgerStream(id))
		return err
	})
	if err != nil {
		return nil, err
	}
	l.Length = l.stream.CachedInfo().State.LastSeq
	return l, nil
}

// Find reads a task's commit. Its Sequence is zero if there is none.
func (l *Ledger) Find(ctx context.Context, task job.Task) (entry Entry, err error) {
	err = l.retry(ctx, func(ctx context.Context) (err error) {
		entry, err = decodeEntry(l.stream.GetLastMsgForSubject(ctx, ledgerSubject(l.id, task.Name())))
		return ignore(err, jetstream.ErrMsgNotFound)
	})
	return entry, err
}

// Commit offers a task's result. It returns the first commit for that task, which may be another attempt's.
func (l *Ledger) Commit(ctx context.Context, task job.Task, commit job.Commit) (winner Entry, err error) {
	subject := ledgerSubject(l.id, task.Name())
	err = l.retry(ctx, func(ctx context.Context) error {
		ack, err := l.queue.js.Publish(ctx, subject, job.Encode(commit),
			jetstream.WithExpectLastSequencePerSubject(0), jetstream.WithRetryAttempts(0))
		if err == nil {
			winner = Entry{commit, ack.Sequence}
			return nil
		}
		// A duplicate attempt came first, or an earlier try of this call did, or the ledger is gone or full.
		var findErr error
		winner, findErr = decodeEntry(l.stream.GetLastMsgForSubject(ctx, subject))
		switch {
		case !errors.Is(findErr, jetstream.ErrMsgNotFound):
			return findErr
		case lostRace(err):
			return errNotYet // The other commit is not stored yet, and may never be.
		case streamFull(err):
			return errStreamFull("the job's ledger", "raise the account's quota, or use a larger --split-size or fewer --reducers")
		default:
			return err
		}
	})
	return winner, err
}

// Read yields the commits with sequence numbers from first to last, in order.
func (l *Ledger) Read(ctx context.Context, first, last uint64) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for start := first; start <= last; start += requestsAtOnce {
			entries := make([]Entry, min(requestsAtOnce, last-start+1))
			group, ctx := errgroup.WithContext(ctx)
			for i := range entries {
				group.Go(func() error {
					return l.retry(ctx, func(ctx context.Context) (err error) {
						entries[i], err = decodeEntry(l.stream.GetMsg(ctx, start+uint64(i)))
						return err
					})
				})
			}
			if err := group.Wait(); err != nil {
				yield(Entry{}, err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
		}
	}
}

// retry is Queue.retry for requests to the ledger. A server in a cluster may not
// have heard of a new ledger yet, so a missing ledger counts as gone only if the
// job has ended, or if it stays missing for about a lease.
func (l *Ledger) retry(ctx context.Context, request func(context.Context) error) error {
	const looks = 50 // They are counted and not timed, so that an outage uses up only one.
	for look := 0; ; look++ {
		err := l.queue.retry(ctx, request)
		if !errors.Is(err, jetstream.ErrStreamNotFound) && !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
		record, statusErr := l.queue.Status(ctx, l.id)
		switch {
		case statusErr != nil:
			return statusErr
		case record.Value.State.Ended():
			return ErrJobEnded
		case look == looks:
			return explainedError{"NATS has lost the job's ledger, which records its finished tasks: run the job again", err}
		}
		if err := sleep.For(ctx, l.queue.Timing().ledgerCheck()); err != nil {
			return err
		}
	}
}

func decodeEntry(message *jetstream.RawStreamMsg, err error) (Entry, error) {
	if err != nil {
		return Entry{}, err
	}
	record, err := decodeRecord[job.Commit](message)
	return Entry{record.Value, record.Revision}, err
}
