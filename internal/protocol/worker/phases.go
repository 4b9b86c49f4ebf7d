package worker

import (
	"context"
	"io"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/protocol/index"
	"github.com/wordmill/wordmill/internal/result"
)

// produce does the work that is particular to the task's phase.
func (a *attempt) produce(ctx context.Context) (commit job.Commit, err error) {
	switch {
	case a.task.Phase == job.Sketch:
		return a.withSplit(ctx, a.sketchSplit)
	case a.task.Phase == job.Sum, a.task.Phase == job.Filter:
		return a.withEnoughMemory(ctx, a.sumSketches)
	case a.task.Phase == job.Map:
		return a.withSplit(ctx, a.mapSplit)
	case a.task.Phase == job.Merge:
		return a.withMemoryToMerge(ctx, a.mergeGroup)
	case a.task.Phase == job.Reduce && a.spec.Writing.Ranked:
		return a.withMemoryToMerge(ctx, a.rankPartition)
	}
	commit, err = a.writePart(ctx, a.stager(result.PartName(a.spec.Writing, a.task.Number)))
	// The task of the first part also stages _SUCCESS.
	if err == nil && a.task.Number == 0 {
		_, err = a.stager(result.SuccessName)(ctx, destination.Empty)
	}
	return commit, err
}

// stager writes one output file without publishing it.
func (a *attempt) stager(name string) destination.Stager {
	return func(ctx context.Context, write func(io.Writer) error) (job.Handle, error) {
		handle, err := a.system.Destination(a.spec).Stage(ctx, name, write)
		if err == nil {
			a.staged = append(a.staged, handle)
		}
		return handle, err
	}
}

// rewritePart repeats the task that wrote a part, on behalf of the attempt that is publishing it.
func (a *attempt) rewritePart(ctx context.Context, part int, stage destination.Stager) (handle job.Handle, err error) {
	a.log.Warn("writing a file again", "part", part)
	again := a.newAttempt(a.delivery)
	again.spec, again.slotsHeld, again.task.Number = a.spec, a.slotsHeld, part
	again.task.Input = index.Row(a.spec, a.task.Phase, part)
	defer func() { a.slotsHeld = again.slotsHeld }()
	_, err = again.writePart(ctx, func(ctx context.Context, write func(io.Writer) error) (_ job.Handle, err error) {
		handle, err = stage(ctx, write)
		return handle, err
	})
	return handle, err
}
