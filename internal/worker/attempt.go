package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
)

// verdict is what becomes of a delivery.
type verdict int

const (
	// finished: the ledger or the status shows that nobody need run the task again.
	finished verdict = iota
	// interrupted: the worker is stopping, and another should take over now.
	interrupted
	// postponed: this worker cannot deal with the task, but another might.
	postponed
)

// attempt is one try at one task.
type attempt struct {
	*Worker
	// system is the worker's, with the job's own store once the job is known.
	system   lifecycle.System
	id       job.Attempt
	delivery *queue.Delivery
	task     job.Task
	spec     job.Spec
	log      *slog.Logger

	// slotsHeld is how many of the worker's slots the attempt holds.
	slotsHeld int64
	// publishing is set once the task is known to hold the job's last commit.
	publishing bool
	// staged holds the output files that the attempt wrote.
	staged []job.Handle
	// done and total are bytes of the task's input.
	done, total atomic.Int64
	committed   atomic.Bool
}

func (w *Worker) newAttempt(delivery *queue.Delivery) *attempt {
	task := delivery.Task
	return &attempt{
		Worker: w, system: w.system, id: job.Attempt(rand.Uint64()), delivery: delivery, task: task, slotsHeld: 1,
		log: w.Log.With("job", task.Job, "task", task.Name()),
	}
}

func (a *attempt) run(ctx context.Context) verdict {
	err := a.delivery.Err
	switch {
	case err == nil:
		stop := a.keepAlive()
		err = a.settle(ctx)
		stop()
	case errors.Is(err, job.ErrNewerFormat):
		err = a.leaveToNewer(ctx)
	}
	// A NATS server that has just lost the lead may answer from the past, so a job or a task is missed twice before it is dropped.
	unknown := errors.Is(err, queue.ErrNoJob) || errors.Is(err, errNoSuchTask)
	switch {
	case err == nil:
		return finished
	case ctx.Err() != nil:
		return interrupted
	case errors.Is(err, job.ErrMalformed) || unknown && a.delivery.Redelivered:
		a.log.Warn("message dropped", "error", err)
		return finished
	default:
		a.log.Warn("task left for another worker", "error", err)
		return postponed
	}
}

// leaveToNewer keeps a message that only a later release can read, for as long as its job lives.
func (a *attempt) leaveToNewer(ctx context.Context) error {
	record, err := a.system.Queue.Status(ctx, a.task.Job)
	if err != nil || record.Value.State.Ended() {
		return err
	}
	return a.delivery.Err
}

// blameless reports whether an error says nothing against the job.
func blameless(err error) bool {
	return errors.Is(err, errNoSuchTask) || errors.Is(err, errTooEarly) || errors.Is(err, errTwinLives)
}

// settle brings the task to where it can be acknowledged: it is done, or its
// job has ended and been cleaned up.
func (a *attempt) settle(ctx context.Context) error {
	status, failure := a.whileJobLives(ctx, a.perform)
	if a.spec.ID == "" || ctx.Err() != nil || blameless(failure) {
		return failure
	}

	var err error
	switch {
	case status.State.Ended():
	case failure == nil:
		// If the job ended while the task ran, its clean-up may have missed what
		// the task wrote. If it ends after this look, the clean-up will see it all.
		var record queue.Record[job.Status]
		record, err = a.system.Queue.Status(ctx, a.task.Job)
		status = record.Value
	case a.publishing:
		status, err = a.system.FailCommitting(ctx, a.task.Job, a.sign(failure))
	default:
		status, err = a.system.Fail(ctx, a.task.Job, a.sign(failure))
	}
	if err != nil || !status.State.Ended() {
		return err
	}
	return a.end(ctx, status)
}

// sign says whose credentials, memory or disk a failure speaks of.
func (a *attempt) sign(failure error) error {
	if a.system.Embedded || errors.Is(failure, lifecycle.ErrTimedOut) {
		return failure
	}
	return fmt.Errorf("%w (on worker %s)", failure, a.Name)
}

func (a *attempt) end(ctx context.Context, status job.Status) error {
	if status.State != job.Succeeded {
		a.log.Info("job "+string(status.State), "cause", status.Error)
	}
	err := errors.Join(a.discardOwn(ctx), a.system.End(ctx, status))
	if err != nil && ctx.Err() == nil {
		a.log.Warn("clean-up incomplete", "error", err)
		return nil // the sweep tries again
	}
	return err
}

// whileJobLives runs work with a context that ends when the job does. It
// returns the last status that it saw.
func (a *attempt) whileJobLives(ctx context.Context, work func(context.Context) error) (status job.Status, err error) {
	workCtx, stopWork := context.WithCancelCause(ctx)
	defer stopWork(nil)
	var working sync.WaitGroup
	var workErr error
	for latest, watchErr := range a.system.Queue.WatchStatus(workCtx, a.task.Job) {
		if watchErr != nil {
			err = watchErr
			break
		}
		first := a.spec.ID == ""
		if status = latest; first {
			a.spec, a.system.Store = status.Spec, a.system.StoreFor(status.Spec)
		}
		if status.State.Ended() {
			break
		}
		if first {
			working.Go(func() {
				workErr = work(workCtx)
				stopWork(errWorkOver)
			})
		}
	}
	stopWork(queue.ErrJobEnded)
	working.Wait()
	if err == nil || errors.Is(err, errWorkOver) {
		err = workErr
	}
	return status, err
}

var errWorkOver = errors.New("the work is over")

// keepAlive renews the lease and reports progress until stop is called.
func (a *attempt) keepAlive() (stop func()) {
	const beatsPerLease, beatsPerRenewal = 40, 8
	quit := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		ticker := time.NewTicker(a.system.Queue.Lease() / beatsPerLease)
		defer ticker.Stop()
		for beat := 1; ; beat++ {
			select {
			case <-ticker.C:
			case <-quit:
				return
			}
			if a.report(); beat%beatsPerRenewal == 0 {
				a.delivery.Extend()
			}
		}
	})
	return func() {
		close(quit)
		beating.Wait()
	}
}

func (a *attempt) report() {
	total := a.total.Load()
	report := job.Report{Task: a.task, Worker: a.Name, Done: min(a.done.Load(), total), Total: total, Committed: a.committed.Load()}
	if a.StoreOutage != nil {
		report.Outage = a.StoreOutage()
	}
	a.system.Queue.Report(report)
}
