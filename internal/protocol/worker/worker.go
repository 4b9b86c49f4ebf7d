// Package worker takes tasks from the queue and carries them out.
//
// Every task goes through the same four steps: write the result, commit it to
// the ledger, publish what follows from the commit, acknowledge. A task that is
// cut short anywhere is delivered again and picks up at the first step not yet
// done, so a worker keeps nothing that matters and may die at any moment.
package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"iter"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// MinTaskMemory is the least memory in which a task can handle the longest word.
const MinTaskMemory = 64 << 20

var (
	errStopping    = errors.New("the worker is stopping")
	errQueueClosed = errors.New("NATS has closed the connection for good: check the credentials")
)

// Config sets a worker up.
type Config struct {
	// Name tells this worker from the others in reports and errors. An embedded one needs none.
	Name    string
	Version string
	Kinds   []job.Kind
	// Concurrency is the number of tasks at once, and of the cores that a merge uses.
	Concurrency int
	// TaskMemory is the bytes that each task may use, at least MinTaskMemory. With less, a task spills more.
	TaskMemory int64
	SpillDir   string
	// Grace is how long tasks may go on once the worker is told to stop.
	Grace time.Duration
	// LongGrace, if longer, is the same for a task that has been started before.
	// It keeps scale-ins from restarting a long task for ever.
	LongGrace time.Duration
	// MapperDir holds the programs that a job on a cluster may name.
	MapperDir string
	// Scratch, if set, is where a worker on a cluster checks its access to the store when it starts.
	Scratch job.Location
	// BackupAfter is the least time for which a task on a cluster must lag before it gets a backup.
	BackupAfter time.Duration
	// Observe, if set, hears of the start and the end of each attempt.
	Observe func(job.Event)
	// StoreOutage, if set, says why the store does not answer, or "" while it does.
	StoreOutage func() string
	Log         *slog.Logger
}

// DefaultBackupAfter is long enough that a healthy task's short waits start no backup.
const DefaultBackupAfter = 1500 * time.Millisecond

// Worker runs tasks until it is told to stop.
type Worker struct {
	Config
	system lifecycle.System
	slots  *semaphore.Weighted
	// An attempt that waits for more slots holds growing for reading, and sends on freeIdleSlot, since a wait for the next task holds a slot too.
	growing      sync.RWMutex
	freeIdleSlot chan struct{}
	// held has the attempt of each delivery that is running, by its messageKey.
	held sync.Map

	instance string
	draining atomic.Bool
	health   health
	answers  peerAnswers
	distance distance
	// failed has the tasks that may have failed by this worker's fault, and tooNew those that it left for a newer release.
	failed, tooNew recentTasks
}

// messageKey is the same for every delivery of one message. The sequence number
// alone is not enough, because it starts again if NATS loses its storage.
type messageKey struct {
	job      job.ID
	sequence uint64
}

func keyOf(d *queue.Delivery) messageKey { return messageKey{d.Task.Job, d.Sequence} }

// New makes a worker.
func New(system lifecycle.System, config Config) *Worker {
	if config.StoreOutage == nil {
		config.StoreOutage = func() string { return "" }
	}
	return &Worker{
		Config: config, system: system, slots: semaphore.NewWeighted(int64(config.Concurrency)),
		instance: rand.Text(), health: health{due: make(chan struct{}, 1)}, freeIdleSlot: make(chan struct{}, 1),
	}
}

// running yields the attempts that are under way.
func (w *Worker) running() iter.Seq[*attempt] {
	return func(yield func(*attempt) bool) {
		for _, held := range w.held.Range {
			if a, ok := held.(*attempt); ok && !yield(a) {
				return
			}
		}
	}
}

// Run takes tasks until ctx ends. It then gives the running ones the grace period
// to finish, hands back the rest, and returns nil.
func (w *Worker) Run(ctx context.Context) error {
	pulling, stopPulling := context.WithCancelCause(ctx)
	defer stopPulling(nil)
	context.AfterFunc(pulling, func() { w.draining.Store(true) })
	working, stopWorking := linger(pulling, w.Grace)
	defer stopWorking()
	reworking, stopReworking := linger(pulling, max(w.Grace, w.LongGrace))
	defer stopReworking()
	go func() {
		select {
		case <-w.system.Queue.Closed():
			stopPulling(errQueueClosed)
			stopWorking()
			stopReworking()
		case <-reworking.Done():
		}
	}()
	if w.system.Embedded == nil {
		w.checkDistance(pulling)
	}
	leave, err := w.system.Queue.AnswerRollCalls(w.presence)
	if err != nil {
		return err
	}
	defer leave()

	puller, err := w.system.Queue.NewPuller(pulling, w.Kinds...)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	defer puller.Wait()
	puller.Interrupt = w.freeIdleSlot
	puller.OnUnfair = func(err error) { w.Log.Warn("jobs run in order, and get no fair shares", "error", err) }
	var running sync.WaitGroup
	defer running.Wait()
	if w.system.Embedded == nil {
		running.Go(func() { w.watchHealth(pulling) })
		running.Go(func() { w.watchDistance(pulling) })
	}

	for w.takeIdleSlot(pulling) == nil {
		if !w.shouldPull(pulling) {
			w.slots.Release(1)
			_ = sleep.For(pulling, w.system.Queue.Timing().LivenessCheck())
			continue
		}
		switch delivery := puller.Next(pulling); {
		case delivery == nil:
			w.slots.Release(1)
		case delivery.Redelivered:
			running.Go(func() { w.handle(reworking, puller, delivery) })
		default:
			running.Go(func() { w.handle(working, puller, delivery) })
		}
	}
	return unlessStopped(ctx, context.Cause(pulling))
}

// handle runs a delivery in a slot that the caller has taken, and then frees the slot.
func (w *Worker) handle(ctx context.Context, puller *queue.Puller, delivery *queue.Delivery) {
	a, started := w.newAttempt(delivery), time.Now()
	defer func() {
		puller.Charge(delivery.Task.Job, time.Since(started))
		w.slots.Release(a.slotsHeld)
	}()
	// A task may come back to the worker that is running it: after an outage, or as its own backup.
	held, running := w.held.LoadOrStore(keyOf(delivery), a)
	if !running {
		a.run(ctx)
	} else if first, ok := held.(*attempt); ok && first.hasBackup.Load() {
		a.passOn(ctx)
	}
}

// withShutdownGrace is for a request that should not be cut short when the worker is told to stop.
func (w *Worker) withShutdownGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	return linger(ctx, w.system.Queue.Timing().ShutdownGrace())
}

// linger gives a context that ends some time after its parent.
func linger(parent context.Context, delay time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() {
		select {
		case <-time.After(delay):
			cancel(errStopping)
		case <-ctx.Done():
		}
	})
	return ctx, func() {
		stop()
		cancel(errStopping)
	}
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
