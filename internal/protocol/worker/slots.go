package worker

import (
	"context"
	"errors"
	"fmt"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
)

// shortOfMemory is an error that a task with more memory would not have met.
type shortOfMemory interface {
	error
	TaskMemory() int64
}

// tooSmallError is a shortOfMemory that shows before any input is read.
type tooSmallError struct {
	work       string
	has, needs int64
}

func (e tooSmallError) TaskMemory() int64 { return e.needs }

func (e tooSmallError) Error() string {
	// The reader may take half of any further memory, and the process needs some of its own.
	const overhead = 64 << 20
	enough := e.has + 2*(e.needs-e.has) + overhead
	return fmt.Sprintf("%s takes more memory than a task has: raise --memory to %dMiB (on a cluster, that of the workers)", e.work, enough>>20)
}

// work is a task's own work, within some bytes of memory.
type work func(ctx context.Context, memory int64) (job.Commit, error)

// withEnoughMemory runs work in the memory of the attempt's slots. If that is too
// little, it starts again with more of them: an input that the worker has room
// for must not be refused because the worker has many cores. The first time that the
// reader is short, it may be enough to start again in the same slots, since a split is then no longer read frugally.
func (a *attempt) withEnoughMemory(ctx context.Context, work work) (job.Commit, error) {
	for all := int64(a.Concurrency); ; {
		commit, err := work(ctx, a.slotsHeld*a.TaskMemory)
		short, ok := errors.AsType[shortOfMemory](err)
		_, byReader := errors.AsType[buffer.ShortError](err)
		stopsBeingFrugal := byReader && !a.readsAmply
		if !ok || !stopsBeingFrugal && a.slotsHeld == all || short.TaskMemory() > all*a.TaskMemory {
			return commit, err
		}
		slots := max(a.slotsHeld, (short.TaskMemory()-1)/a.TaskMemory+1)
		if !stopsBeingFrugal || slots > a.slotsHeld {
			slots = min(all, max(2*a.slotsHeld, slots))
		}
		a.readsAmply = a.readsAmply || byReader
		a.log.Info("task starts again with more memory", "slots", slots)
		a.done.Store(0)
		if err := a.takeSlots(ctx, slots); err != nil {
			return commit, err
		}
	}
}

// withMemoryToMerge is withEnoughMemory for a merge, whose list of runs takes some of the memory.
func (a *attempt) withMemoryToMerge(ctx context.Context, merge work) (job.Commit, error) {
	return a.withEnoughMemory(ctx, func(ctx context.Context, memory int64) (job.Commit, error) {
		memory, err := memoryToMerge(a.runsToMerge(), memory)
		if err != nil {
			return job.Commit{}, err
		}
		return merge(ctx, memory)
	})
}

// takeIdleSlot takes a slot for the next task, after the attempts that wait for more have got theirs.
func (w *Worker) takeIdleSlot(ctx context.Context) error {
	w.growing.Lock()
	w.growing.Unlock() //nolint:staticcheck // The lock only waits for them.
	return w.slots.Acquire(ctx, 1)
}

// takeSlots gives up the attempt's slots before it waits, or two attempts could wait for each other.
func (a *attempt) takeSlots(ctx context.Context, slots int64) error {
	a.slots.Release(a.slotsHeld)
	a.slotsHeld = 0
	a.growing.RLock()
	defer a.growing.RUnlock()
	select {
	case a.freeIdleSlot <- struct{}{}:
	default:
	}
	if err := a.slots.Acquire(ctx, slots); err != nil {
		return err
	}
	a.slotsHeld = slots
	return nil
}
