package monitor

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
)

const (
	// historiesKept is how many jobs can be watched at once with no history read twice.
	historiesKept = 16
	// attemptsKept bounds the memory for a huge job. It is about what its history holds.
	attemptsKept = 25_000
	// commitsSummed is the longest ledger that is read for the counters of a running job.
	commitsSummed = 50_000
)

// history is what has been read so far of one job's events and ledger.
type history struct {
	id job.ID

	mu       sync.Mutex
	revision uint64
	attempts []Attempt
	// open finds the attempts that have yet to end.
	open     map[job.Attempt]int
	summed   uint64
	counters job.Counters
}

// histories holds those of the jobs that were looked at last.
type histories struct {
	mu     sync.Mutex
	recent []*history
}

func (hs *histories) forget() {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	hs.recent = nil
}

func (hs *histories) of(id job.ID) *history {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	h := &history{id: id, open: map[job.Attempt]int{}}
	if at := slices.IndexFunc(hs.recent, func(h *history) bool { return h.id == id }); at >= 0 {
		h = hs.recent[at]
		hs.recent = slices.Delete(hs.recent, at, at+1)
	}
	hs.recent = slices.Insert(hs.recent[:min(len(hs.recent), historiesKept-1)], 0, h)
	return h
}

// readAttempts reads the new events, and returns a copy of the attempts.
func (h *history) readAttempts(ctx context.Context, q *queue.Queue) ([]Attempt, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	records, err := q.GatherHistory(ctx, h.id, h.revision)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		h.add(record)
	}
	if excess := len(h.attempts) - attemptsKept; excess > 0 {
		h.attempts = slices.Delete(h.attempts, 0, excess)
		for id := range h.open {
			if h.open[id] -= excess; h.open[id] < 0 {
				delete(h.open, id)
			}
		}
	}
	return slices.Clone(h.attempts), nil
}

func (h *history) add(record queue.Record[job.Event]) {
	event := record.Value
	h.revision = record.Revision
	if event.Outcome == job.Lagging {
		// An attempt that lags after its commit, as it publishes, is no longer shown as running.
		if at, running := h.open[event.Attempt]; running {
			h.attempts[at].Lag = event.Cause
		}
		return
	}
	attempt := Attempt{
		Task: event.Task, Worker: event.Worker, Outcome: event.Outcome, Cause: event.Cause,
		Start: record.Written.Add(-event.Took), End: record.Written, Took: event.Took, Bytes: event.Bytes,
	}
	if at, started := h.open[event.Attempt]; started {
		attempt.Start, attempt.Lag = h.attempts[at].Start, h.attempts[at].Lag
		h.attempts[at] = attempt
		delete(h.open, event.Attempt)
		return
	}
	if event.Outcome == job.Started {
		h.open[event.Attempt] = len(h.attempts)
	}
	h.attempts = append(h.attempts, attempt)
}

// readCounters sums the commits so far, unless there are too many.
func (h *history) readCounters(ctx context.Context, ledger *queue.Ledger) (job.Counters, error) {
	if ledger.Length > commitsSummed {
		return job.Counters{}, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for entry, err := range ledger.Read(ctx, h.summed+1, ledger.Length) {
		if errors.Is(err, queue.ErrJobEnded) {
			break
		}
		if err != nil {
			return job.Counters{}, err
		}
		h.summed = entry.Sequence
		h.counters.Add(entry.Counters)
	}
	return h.counters, nil
}
