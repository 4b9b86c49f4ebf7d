package worker

import (
	"context"
	"io"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/protocol/index"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/support/overlap"
)

// produce does the work that is particular to the task's phase.
func (a *attempt) produce(ctx context.Context) (job.Commit, error) {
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
	return a.stageOutput(ctx)
}

// stageOutput writes the task's part without publishing it. The task of the first part also stages _SUCCESS.
func (a *attempt) stageOutput(ctx context.Context) (commit job.Commit, err error) {
	var part, marker job.Handle
	out := a.system.Destination(a.spec)
	err = overlap.Run(ctx, func(ctx context.Context) (err error) {
		commit, err = a.writePart(ctx, func(ctx context.Context, write func(io.Writer) error) (_ job.Handle, err error) {
			part, err = out.Stage(ctx, result.PartName(a.spec.Writing, a.task.Number), write)
			return part, err
		})
		return err
	}, func(ctx context.Context) (err error) {
		if a.task.Number == 0 {
			marker, err = out.Stage(ctx, result.SuccessName, destination.Empty)
		}
		return err
	})
	a.staged = slices.DeleteFunc([]job.Handle{part, marker}, func(h job.Handle) bool { return h.Upload == "" })
	return commit, err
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
