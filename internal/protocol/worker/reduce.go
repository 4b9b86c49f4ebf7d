package worker

import (
	"cmp"
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/result/profile"
)

// uploadMemory is the part of a task's memory that storing its output takes.
const uploadMemory = 16 << 20

// writePart is a task of the job's last phase. It merges its sources into a staged part.
func (a *attempt) writePart(ctx context.Context, stage destination.Stager) (job.Commit, error) {
	return a.withMemoryToMerge(ctx, func(ctx context.Context, memory int64) (commit job.Commit, _ error) {
		var puts errgroup.Group
		handle, err := stage(ctx, func(w io.Writer) error {
			if a.spec.Counting.Audit() != "" {
				return a.writeAudit(ctx, w, memory, &commit, &puts)
			}
			part, err := result.NewPart(w, result.LayoutOf(a.spec))
			if err != nil {
				return err
			}
			merger := a.merger(part.MergeMemory(memory-uploadMemory), a.noteProgress)
			if a.task.Phase == job.Rank {
				err = a.mergeRankings(ctx, merger, part)
			} else {
				commit, err = a.sumPartition(ctx, merger, part, &puts)
			}
			if err != nil {
				return err
			}
			commit.Counters.Written = part.Lines()
			return part.Close()
		})
		commit.Counters.OutputBytes = handle.Size
		return commit, cmp.Or(err, puts.Wait())
	})
}

// sumPartition passes to a sink the total of each word in the task's partition. It starts to store
// the partition's tally, for which the caller waits once it has stored its own output.
func (a *attempt) sumPartition(ctx context.Context, merger shuffle.Merger, to shuffle.Sink, puts *errgroup.Group) (commit job.Commit, _ error) {
	profiler := &result.Profiler{Sink: to, Layout: result.LayoutOf(a.spec)}
	totals, err := a.merge(ctx, merger, profiler)
	if err != nil {
		return commit, err
	}
	tally, zeros := profiler.Finish()
	commit.Top = job.KeepTop(a.spec.Writing.Written(tally.Words))
	// In a job that prunes, it is a matter of chance which of the rarer words have come this far.
	if !a.spec.LacksDistinct() {
		commit.Counters.Distinct = totals.Distinct - zeros
	}
	a.storeTally(ctx, tally, &commit, puts)
	return commit, nil
}

func (a *attempt) storeTally(ctx context.Context, tally *profile.Tally, commit *job.Commit, puts *errgroup.Group) {
	stored := tally.Encode()
	commit.TallyBytes = int64(len(stored))
	puts.Go(func() error { return a.system.Store.Put(ctx, a.spec.Tally(a.id), stored) })
}

// writeAudit folds the keys of the job's only partition into rows.
func (a *attempt) writeAudit(ctx context.Context, w io.Writer, memory int64, commit *job.Commit, puts *errgroup.Group) error {
	part, err := result.NewAudit(w, a.spec)
	if err != nil {
		return err
	}
	if _, err := a.merge(ctx, a.merger(memory-uploadMemory-result.AuditMemory, a.noteProgress), part); err != nil {
		return err
	}
	if err := part.Close(); err != nil {
		return err
	}
	commit.Counters = part.Counters
	a.storeTally(ctx, &part.Tally, commit, puts)
	return nil
}

// merge merges the sections that the index gives this task.
func (a *attempt) merge(ctx context.Context, merger shuffle.Merger, to shuffle.Sink) (totals shuffle.Totals, err error) {
	sources, err := a.readSources(ctx)
	if err == nil {
		a.report()
		totals, err = merger.Merge(ctx, sources, to)
	}
	return totals, explainDamage(err)
}

func (a *attempt) merger(memory int64, onProgress func(done, total int64)) shuffle.Merger {
	return shuffle.Merger{Memory: memory, Parallelism: a.Concurrency, SpillDir: a.SpillDir, OnProgress: onProgress}
}

func (a *attempt) noteProgress(done, total int64) {
	a.total.Store(total)
	a.done.Store(done)
}
