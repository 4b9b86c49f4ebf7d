package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/output"
	"github.com/wordmill/wordmill/internal/shuffle"
	"github.com/wordmill/wordmill/internal/store"
)

// uploadMemory is the part of a task's memory that staging its output takes.
const uploadMemory = 16 << 20

// reducePartition merges one partition into a staged part.
func (a *attempt) reducePartition(ctx context.Context) (job.Commit, error) {
	var totals shuffle.Totals
	var mu sync.Mutex
	var encoders []*output.Leaders
	part, err := a.stage(ctx, a.spec.PartName(a.task.Number), func(w io.Writer) (err error) {
		totals, err = a.merge(ctx, func() shuffle.Encoder {
			mu.Lock()
			defer mu.Unlock()
			encoders = append(encoders, &output.Leaders{Encoder: new(output.TSV)})
			return encoders[len(encoders)-1]
		}, w)
		return err
	})
	if err == nil && a.task.Number == 0 {
		_, err = a.stage(ctx, job.SuccessName, func(io.Writer) error { return nil })
	}
	commit := job.Commit{Counters: job.Counters{Distinct: totals.Distinct, OutputBytes: part.Size}}
	for _, encoder := range encoders {
		commit.Top = job.KeepTop(append(commit.Top, encoder.Top...))
	}
	return commit, err
}

// merge merges the sections that the index gives this task.
func (a *attempt) merge(ctx context.Context, newEncoder func() shuffle.Encoder, w io.Writer) (totals shuffle.Totals, err error) {
	sources, err := a.readSources(ctx)
	if err == nil {
		a.report()
		totals, err = shuffle.Merger{
			Memory:      a.TaskMemory - uploadMemory,
			Parallelism: a.Concurrency,
			SpillDir:    a.SpillDir,
			OnProgress: func(done, total int64) {
				a.total.Store(total)
				a.done.Store(done)
			},
		}.Merge(ctx, sources, newEncoder, w)
	}
	if errors.Is(err, shuffle.ErrCorrupt) || errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("shuffle data is damaged or gone, so run the job again: %w", err)
	}
	return totals, err
}

// stage writes one output file without publishing it.
func (a *attempt) stage(ctx context.Context, name string, write func(io.Writer) error) (job.Handle, error) {
	handle, err := store.StageWith(ctx, a.system.Store, a.spec.Out.Join(name), write)
	if err == nil {
		a.staged = append(a.staged, handle)
	}
	return handle, err
}
