package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// When a worker dies, any of its tasks may be the cause, or none of them. So a task
// whose workers keep dying first runs alone, and fails its job only if they still die.
const (
	crashesToRunAlone = 2
	crashesToFail     = 5
)

var errStillRunning = errors.New("other workers are still running the task")

// countingCrashes runs work so that it counts as a crash of the task if the worker
// dies meanwhile. A task's first delivery needs no record: a redelivery stands for its crash.
func (a *attempt) countingCrashes(ctx context.Context, work func() error) error {
	if !a.delivery.Redelivered {
		return work()
	}
	q := a.system.Queue
	earlier, err := q.UnfinishedAttempts(ctx, a.task)
	if err != nil {
		return err
	}
	switch crashes := earlier + 1; {
	case crashes >= crashesToFail:
		return a.checkCrashes(ctx)
	case crashes >= crashesToRunAlone:
		a.log.Warn("task runs alone", "crashes", crashes)
		if err := a.takeSlots(ctx, int64(a.Concurrency)); err != nil {
			return err
		}
	}

	defer func() {
		ctx, cancel := a.withShutdownGrace(ctx)
		defer cancel()
		_ = q.EndAttempt(ctx, a.task, a.id) // One crash too many does no harm by itself.
	}()
	if err := q.BeginAttempt(ctx, a.task, a.id); err != nil {
		return err
	}
	var heartbeats sync.WaitGroup
	defer heartbeats.Wait()
	aliveCtx, stop := context.WithCancel(ctx)
	defer stop()
	heartbeats.Go(func() { q.KeepAttemptAlive(aliveCtx, a.task, a.id) })
	return work()
}

// checkCrashes fails a task only if its earlier attempts really died. While NATS
// comes and goes, leases run out and a task can have many attempts that are all alive.
func (a *attempt) checkCrashes(ctx context.Context) error {
	a.log.Warn("checking whether the task's earlier attempts crashed")
	crashed, err := a.system.Queue.CrashedAttempts(ctx, a.task)
	if err != nil {
		return err
	}
	crashes := crashed + 1
	if crashes < crashesToFail {
		return errStillRunning
	}
	return fmt.Errorf("task %s%s lost its worker %d times, %d of them running alone. "+
		"Either the task makes its workers crash: look in their logs, and check that --memory fits their limit. "+
		"Or the machines do not live as long as the task takes: shorten the tasks with a smaller --split-size or more --reducers",
		a.task.Name(), a.describeInput(ctx), crashes, crashes-crashesToRunAlone)
}
