package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/protocol/settings"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/panics"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// attempt is one try at one task.
type attempt struct {
	*Worker
	id       job.Attempt
	delivery *queue.Delivery
	task     job.Task
	spec     job.Spec
	log      *slog.Logger

	// slotsHeld is how many of the worker's slots the attempt holds.
	slotsHeld int64
	// readsAmply is set once the work has started again because its reader lacked memory.
	readsAmply bool
	// publishing is set once the task is known to hold the job's last commit.
	publishing bool
	// staged holds the output files that the attempt wrote.
	staged []job.Handle
	// done and total are bytes of the task's input.
	done, total atomic.Int64
	// committing is set once the attempt offers a commit, written once the task has one, and committed if that is this attempt's.
	committing, written, committed atomic.Bool
	// firstInput is the first file of a map task's split, once that is known.
	firstInput job.Location

	meter store.Meter
	// lagStart is when the attempt was found to lag, or nil if it does not.
	lagStart atomic.Pointer[time.Time]
	// hasBackup is set once the attempt has given its message up for a backup to start.
	hasBackup atomic.Bool
}

func (w *Worker) newAttempt(delivery *queue.Delivery) *attempt {
	task := delivery.Task
	return &attempt{
		Worker: w, id: job.Attempt(rand.Uint64()), delivery: delivery, task: task, slotsHeld: 1,
		log: w.Log.With("job", task.Job, "task", task.Name()),
	}
}

// run carries out the attempt, and then acknowledges its message or hands it back.
func (a *attempt) run(ctx context.Context) {
	err := a.delivery.Err
	switch {
	case err == nil && a.betterElsewhere(ctx):
		err = errHandedOver
	case err == nil:
		stop := a.keepAlive()
		err = a.settle(store.WithMeter(ctx, &a.meter))
		stop()
	case errors.Is(err, job.ErrNewerFormat):
		err = a.leaveToNewer(ctx)
	}
	if errors.Is(err, job.ErrNewerFormat) {
		a.tooNew.add(a.task, 2*a.system.Queue.Timing().PostponeDelay())
	}
	a.held.Delete(keyOf(a.delivery))

	ackCtx, cancel := a.withShutdownGrace(ctx)
	defer cancel()
	switch response := responseTo(err); {
	case a.hasBackup.Load():
		// The message is the backup's now.
	case response == forget:
	case err == nil:
		a.delivery.Acknowledge(ackCtx)
	case ctx.Err() != nil:
		a.delivery.HandBack(0)
	case response == passOn:
		a.passOn(ctx)
	case response == drop || response == dropIfRepeated && a.delivery.Redelivered:
		a.log.Warn("message dropped", "error", err)
		a.delivery.Acknowledge(ackCtx)
	default:
		// This includes an error that kept the attempt from failing its job.
		a.log.Warn("task left for another worker", "error", err)
		a.delivery.HandBack(a.system.Queue.Timing().PostponeDelay())
	}
}

// passOn offers the task to the other workers almost at once.
func (a *attempt) passOn(ctx context.Context) {
	a.delivery.HandBack(a.system.Queue.Timing().HandOverDelay())
	_ = sleep.For(ctx, handOverPause)
}

// leaveToNewer keeps a message that only a later release can read, for as long as its job lives.
func (a *attempt) leaveToNewer(ctx context.Context) error {
	record, err := a.system.Queue.Status(ctx, a.task.Job)
	if err != nil || record.Value.State.Ended() {
		return err
	}
	return a.delivery.Err
}

// settle runs the task. It returns nil only if the task may be acknowledged, because
// it is done or because its job has ended and been cleaned up.
func (a *attempt) settle(ctx context.Context) error {
	status, failure := a.whileJobLives(ctx, a.perform)
	if a.spec.ID == "" || ctx.Err() != nil {
		return failure
	}

	var err error
	if last := status; !status.State.Ended() {
		if status, err = a.conclude(ctx, failure); queue.IsMissing(err) {
			if status, err = a.system.ConfirmLoss(ctx, last); err == nil && !status.State.Ended() {
				err = errJobFound
			}
		}
	}
	if err != nil || !status.State.Ended() {
		return err
	}
	if err = a.end(ctx, status); lifecycle.IsLost(status) {
		return errJobLost
	}
	return err
}

// conclude fails the job if the attempt's failure, which may be nil, calls for
// that. It returns the job's status, or the reason why the task is not done.
func (a *attempt) conclude(ctx context.Context, failure error) (job.Status, error) {
	if failure == nil {
		// If the job ended while the task ran, its clean-up may have missed what
		// the task wrote. If it ends after this look, the clean-up will see it all.
		record, err := a.system.Queue.Status(ctx, a.task.Job)
		return record.Value, err
	}
	if responseTo(failure) == tryElsewhere {
		failure = a.handOver(ctx, failure)
	}
	if response := responseTo(failure); response != failJob && response != tryElsewhere {
		return job.Status{}, failure
	}
	if a.publishing {
		return a.system.FailCommitting(ctx, a.task.Job, a.nameWorker(failure))
	}
	status, err := a.system.Fail(ctx, a.task.Job, a.nameWorker(failure))
	if err == nil && !status.State.Ended() {
		err = errCommitting
	}
	return status, err
}

// nameWorker adds the worker's name to a failure, which may be about its credentials, memory or disk.
func (a *attempt) nameWorker(failure error) error {
	if a.Name == "" || errors.Is(failure, lifecycle.ErrTimedOut) {
		return failure
	}
	separator := " "
	if strings.Contains(failure.Error(), job.QuotedLine) {
		separator = job.QuotedLine // The name must not look like a part of a traceback's last line.
	}
	return fmt.Errorf("%w%s(on worker %s)", failure, separator, a.Name)
}

func (a *attempt) end(ctx context.Context, status job.Status) error {
	switch {
	case status.State != job.Succeeded:
		a.log.Info("job "+string(status.State), "cause", status.Error)
	case a.committed.Load() && a.system.Embedded != nil:
		return nil // Its submit cleans up.
	case a.committed.Load():
		a.staged = nil // They are published.
	}
	err := errors.Join(a.discardOwn(ctx), a.system.End(ctx, status))
	if err != nil && ctx.Err() == nil {
		a.log.Warn("clean-up incomplete", "error", err)
		return nil // The sweep tries again.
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
	for latest, watchErr := range a.system.Watch(workCtx, a.task.Job) {
		if watchErr != nil {
			err = watchErr
			break
		}
		first := a.spec.ID == ""
		if status = latest; first {
			a.spec = status.Spec
		}
		if status.State.Ended() {
			break
		}
		if first {
			if err = settings.CheckKnown(status); err != nil {
				break
			}
			working.Go(func() {
				workErr = panics.Catch(func() error { return work(workCtx) })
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
	quit := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		timing := a.system.Queue.Timing()
		reports, heartbeats := time.Tick(timing.ReportInterval()), time.Tick(timing.Heartbeat())
		for {
			select {
			case <-reports:
				a.report()
			case <-heartbeats:
				// Renewing the backup's lease would hide the death of its worker.
				if !a.hasBackup.Load() {
					a.delivery.Extend()
				}
			case <-quit:
				return
			}
		}
	})
	return func() {
		close(quit)
		beating.Wait()
	}
}

func (a *attempt) report() {
	if a.hasBackup.Load() && a.written.Load() && !a.committed.Load() {
		return // The job no longer depends on this attempt, so its troubles are no holdup.
	}
	total := a.total.Load()
	a.system.Queue.Report(job.Report{
		Task: a.task, Worker: a.Name, Done: min(a.done.Load(), total), Total: total, Outage: a.StoreOutage(),
		Committing: a.committing.Load(), Committed: a.committed.Load(),
	})
}
