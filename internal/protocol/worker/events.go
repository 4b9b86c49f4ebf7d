package worker

import (
	"context"
	"errors"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
)

// announce tells the log and the observer that an attempt
// starts. The function that it returns tells them how the attempt ended.
func (a *attempt) announce() (ended func(context.Context, queue.Entry, error)) {
	started := time.Now()
	event := job.Event{Task: a.task, Attempt: a.id, Worker: a.Name, Outcome: job.Started}
	a.log.Debug("task started", "redelivered", a.delivery.Redelivered)
	a.tell(event)
	return func(ctx context.Context, winner queue.Entry, err error) {
		event.Took, event.Bytes = time.Since(started), min(a.done.Load(), a.total.Load())
		switch cause := context.Cause(ctx); {
		case winner.Sequence != 0 && winner.Attempt == a.id:
			event.Outcome, event.Bytes = job.Committed, a.total.Load()
			a.committed.Store(true)
			a.report()
		case winner.Sequence != 0:
			event.Outcome = job.Outrun
		case errors.Is(cause, errStopping):
			event.Outcome, event.Cause = job.HandedBack, cause.Error()
		case cause != nil || errors.Is(err, queue.ErrJobEnded):
			event.Outcome = job.Stopped
		default:
			event.Outcome, event.Cause = job.Faulted, job.Cause(err)
		}
		a.log.Info("task "+string(event.Outcome), "bytes", event.Bytes, "took", event.Took.Round(time.Millisecond).String())
		a.tell(event)
	}
}

func (w *Worker) tell(event job.Event) {
	if w.Observe != nil {
		w.Observe(event)
	}
}
