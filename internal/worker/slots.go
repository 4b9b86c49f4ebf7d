package worker

import (
	"context"
	"errors"
	"fmt"
)

// shortOfMemory is an error that a task with more memory would not have met.
type shortOfMemory interface {
	error
	TaskMemory() int64
}

// tooSmallError is a shortOfMemory that shows before any input is read.
type tooSmallError struct {
	work  string
	needs int64
}

func (e tooSmallError) TaskMemory() int64 { return e.needs }

func (e tooSmallError) Error() string {
	return fmt.Sprintf("%s takes a task of %d MiB or more: raise --memory", e.work, e.needs>>20+1)
}

// withEnoughMemory runs work in the memory of the attempt's slots. If that is too
// little, it starts again with more of them: an input that the worker has room
// for must not be refused because the worker has many cores.
func (a *attempt) withEnoughMemory(ctx context.Context, work func(memory int64) error) error {
	for all := int64(a.Concurrency); ; {
		err := work(a.slotsHeld * a.TaskMemory)
		short, ok := errors.AsType[shortOfMemory](err)
		if !ok || a.slotsHeld == all || short.TaskMemory() > all*a.TaskMemory {
			return err
		}
		slots := min(all, max(2*a.slotsHeld, (short.TaskMemory()-1)/a.TaskMemory+1))
		a.log.Info("task starts again with more memory", "slots", slots)
		a.done.Store(0)
		if err := a.takeSlots(ctx, slots); err != nil {
			return err
		}
	}
}

// takeSlots waits empty-handed, or two attempts would wait for each other.
func (a *attempt) takeSlots(ctx context.Context, slots int64) error {
	a.slots.Release(a.slotsHeld)
	a.slotsHeld = 0
	if err := a.slots.Acquire(ctx, slots); err != nil {
		return err
	}
	a.slotsHeld = slots
	return nil
}
