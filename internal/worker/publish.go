package worker

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

// publish makes the job's output visible, and writes again any file that the store has damaged.
func (a *attempt) publish(ctx context.Context, ledger *queue.Ledger) error {
	for {
		err := a.system.Publish(ctx, a.spec, ledger)
		damaged, ok := errors.AsType[store.DamagedError](err)
		if !ok {
			return err
		}
		a.log.Warn("writing a file again", "error", err)
		handle, err := a.rewrite(ctx, damaged.Handle)
		if err == nil {
			err = a.system.Store.Publish(ctx, handle)
		}
		if err != nil {
			return err
		}
	}
}

// rewrite repeats the task that staged a file. It needs no commit: the bytes are
// the same whoever writes them, and End discards a late worker's by their note.
func (a *attempt) rewrite(ctx context.Context, damaged job.Handle) (job.Handle, error) {
	again := a.newAttempt(a.delivery)
	again.spec, again.system.Store = a.spec, restaging{a.system.Store, damaged}
	again.slotsHeld = a.slotsHeld
	defer func() { a.slotsHeld = again.slotsHeld }()
	name, _ := damaged.Location.Below(a.spec.Out)
	if name == job.SuccessName {
		return again.stage(ctx, name, func(io.Writer) error { return nil })
	}
	again.task.Number = slices.Index(a.spec.OutputNames(), name)
	again.task.Input = again.row()
	if _, err := again.produce(ctx); err != nil {
		return job.Handle{}, err
	}
	return again.staged[0], nil
}

// restaging stages one location in the place of a damaged upload.
type restaging struct {
	store.Store
	damaged job.Handle
}

func (s restaging) Stage(ctx context.Context, at job.Location) (store.Upload, error) {
	if at == s.damaged.Location {
		return s.Restage(ctx, s.damaged)
	}
	return s.Store.Stage(ctx, at)
}
