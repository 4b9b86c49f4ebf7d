package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// A task that kills its worker takes innocent tasks with it, and a worker may
// die for no task's fault. So a suspect first runs alone, and only if it goes
// on killing workers then does its job fail.
const (
	strikesToRunAlone = 2
	strikesToFail     = 5
)

// underStrike runs work. If the task was delivered before, a strike stands
// against it for as long as work runs, and so for good if the worker dies.
func (a *attempt) underStrike(ctx context.Context, work func() error) error {
	if !a.delivery.Redelivered {
		return work()
	}
	earlier, err := a.system.Queue.Strikes(ctx, a.task)
	if err != nil {
		return err
	}
	switch strikes := earlier + 1; {
	case strikes >= strikesToFail:
		return a.judge(ctx)
	case strikes >= strikesToRunAlone:
		a.log.Warn("task runs alone", "strikes", strikes)
		if err := a.takeSlots(ctx, int64(a.Concurrency)); err != nil {
			return err
		}
	}

	defer func() {
		ctx, cancel := linger(ctx, a.lastWords())
		defer cancel()
		_ = a.system.Queue.TakeBackStrike(ctx, a.task, a.id) // a stray strike is survivable
	}()
	if err := a.system.Queue.AddStrike(ctx, a.task, a.id); err != nil {
		return err
	}
	var striking sync.WaitGroup
	defer striking.Wait()
	aliveCtx, stop := context.WithCancel(ctx)
	defer stop()
	striking.Go(func() { a.system.Queue.KeepStriking(aliveCtx, a.task, a.id) })
	return work()
}

var errTwinLives = errors.New("other workers are still running it")

// judge condemns a task only if none of its strikes is a living twin's. When NATS
// comes and goes, leases run out with nobody dead, and twins pile up.
func (a *attempt) judge(ctx context.Context) error {
	a.log.Warn("task is suspected of killing its workers")
	dead, err := a.system.Queue.DeadStrikes(ctx, a.task)
	if err != nil {
		return err
	}
	strikes := dead + 1
	if strikes < strikesToFail {
		return errTwinLives
	}
	return fmt.Errorf("task %s%s killed its worker %d times, %d of them running alone: "+
		"look in the workers' logs, and check that --memory fits their limit",
		a.task.Name(), a.describeInput(ctx), strikes, strikes-strikesToRunAlone)
}
