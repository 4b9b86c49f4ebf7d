package worker

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/index"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

// prepareInputs returns the input of each task of the next phase.
func (a *attempt) prepareInputs(ctx context.Context, ledger *queue.Ledger, next job.Phase) ([]job.Extent, error) {
	if next == job.Map {
		return a.sketchedSplits(ctx, ledger)
	}
	return a.writeIndex(ctx, ledger, next)
}

// writeIndex indexes the runs of this task's phase for the next phase, and returns the input of each of its tasks.
func (a *attempt) writeIndex(ctx context.Context, ledger *queue.Ledger, next job.Phase) ([]job.Extent, error) {
	first, last := a.spec.Sequences(a.task.Phase)
	commits := func(yield func(job.Commit, error) bool) {
		for entry, err := range ledger.Read(ctx, first, last) {
			if !yield(entry.Commit, err) {
				return
			}
		}
	}
	blob := store.NewBlobWriter(ctx, a.system.Store, a.spec.Index(next))
	defer blob.Abort()
	if err := index.Write(blob, a.spec, next, commits, a.SpillDir); err != nil {
		return nil, err
	}
	return index.Rows(a.spec, next), blob.Close()
}

// runsToMerge is the number of runs that this task reads.
func (a *attempt) runsToMerge() int { return index.Runs(a.spec, a.task.Phase, a.task.Number) }

// memoryToMerge returns what is left of a task's memory once it has listed its runs.
func memoryToMerge(runs int, memory int64) (int64, error) {
	const perSource, leastToMerge = 400, MinTaskMemory - 8<<20
	listed := int64(runs) * perSource
	if memory-listed < leastToMerge {
		return 0, tooSmallError{fmt.Sprintf("merging the runs of %d map tasks", runs), memory, listed + leastToMerge}
	}
	return memory - listed, nil
}

// readRow reads this task's entries in the index of its phase.
func (a *attempt) readRow(ctx context.Context) ([]index.Entry, error) {
	if a.task.Input != index.Row(a.spec, a.task.Phase, a.task.Number) {
		return nil, errNoSuchTask
	}
	at := a.spec.Index(a.task.Phase)
	row, err := a.readInput(ctx, at)
	if err != nil {
		return nil, err
	}
	entries, err := index.DecodeRow(row, a.task.Input.Offset)
	if err != nil {
		return nil, fmt.Errorf("%s is %w", at, err)
	}
	return entries, nil
}

// readSources finds the sections that a reduce or rank task merges.
func (a *attempt) readSources(ctx context.Context) ([]shuffle.Source, error) {
	entries, err := a.readRow(ctx)
	sources := make([]shuffle.Source, len(entries))
	for i, entry := range entries {
		run := a.spec.Run(entry.Attempt)
		sources[i] = shuffle.Source{Section: entry.Section, Name: string(run), Open: a.opener(run, entry.Section.Offset, entry.Section.Length)}
	}
	return sources, err
}

func (a *attempt) opener(run job.Location, offset, length int64) func(context.Context) (io.ReadCloser, error) {
	return func(ctx context.Context) (io.ReadCloser, error) {
		return store.OpenBlob(ctx, a.system.Store, run, offset, length), nil
	}
}

// explainDamage tells the user what to do if an error means that a run or an index cannot be read.
func explainDamage(err error) error {
	if errors.Is(err, shuffle.ErrCorrupt) || errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("shuffle data is damaged or gone, so run the job again: %w", err)
	}
	return err
}
