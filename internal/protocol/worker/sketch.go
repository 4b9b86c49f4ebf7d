package worker

import (
	"context"
	"fmt"
	"io"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/counting/sketch"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/index"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

// sketchSplit is a sketch task. Its commit holds the split's counters, so those of the map task must not.
func (a *attempt) sketchSplit(ctx context.Context, split openedSplit) (job.Commit, error) {
	shares := a.divideMemory(split.rules, split.memoryLeft)
	bounds := sketch.New(ctx, a.spec, shares.rest)
	defer bounds.Close()
	counter := a.counterInto(ctx, bounds.Add, split.rules, shares)
	defer counter.close()
	counters, err := a.findWords(ctx, split, counter.consumer())
	if err != nil {
		return job.Commit{}, err
	}
	commit, err := a.storeSection(ctx, bounds.Write)
	commit.Counters.ReadCounters, commit.Counters.Words = counters.ReadCounters, bounds.Words()
	commit.Split, commit.Complete = a.task.Input, bounds.Complete()
	return commit, err
}

// sumSketches is a sum task or the filter task. It adds up the sketches that the index gives it.
func (a *attempt) sumSketches(ctx context.Context, memory int64) (job.Commit, error) {
	entries, err := a.readRow(ctx)
	if err != nil {
		return job.Commit{}, explainDamage(err)
	}
	a.total.Store(0)
	for _, entry := range entries {
		a.total.Add(entry.Section.Length)
	}
	a.report()

	sum := sketch.New(ctx, a.spec, memory-uploadMemory)
	defer sum.Close()
	for _, entry := range entries {
		if err := a.readSection(ctx, entry, sum.Merge); err != nil {
			return job.Commit{}, err
		}
		a.done.Add(entry.Section.Length)
	}
	if a.task.Phase == job.Filter {
		return a.storeSection(ctx, sum.WriteFilter)
	}
	return a.storeSection(ctx, sum.Write)
}

// findPassingWords is findWords for a map task of a job that prunes. It returns how many words the split has in all.
func (a *attempt) findPassingWords(ctx context.Context, split openedSplit, counter *counter) (all uint64, _ error) {
	ledger, err := a.system.Queue.OpenLedger(ctx, a.task.Job)
	if err != nil {
		return 0, err
	}
	_, stored, err := a.findSection(ctx, ledger, job.Filter, 0)
	if err != nil {
		return 0, err
	}
	var filter *sketch.Filter
	err = a.readSection(ctx, stored, func(r io.Reader, section shuffle.Section) (err error) {
		filter, err = sketch.ReadFilter(r, section, a.spec.Sketch.Seed)
		return err
	})
	if err != nil {
		return 0, err
	}

	sketched, stored, err := a.findSection(ctx, ledger, job.Sketch, a.task.Number)
	switch {
	case err != nil:
	case sketched.Complete:
		err = a.readSection(ctx, stored, func(r io.Reader, section shuffle.Section) error {
			return sketch.ReadCounts(r, section, filter.Before(counter.combiner.Add))
		})
	default:
		counter.add = filter.Before(counter.add)
		_, err = a.findWords(ctx, split, counter.consumer())
	}
	return sketched.Counters.Words, err
}

// findSection returns the commit of a task of an earlier phase, and the one section that it lists.
func (a *attempt) findSection(ctx context.Context, ledger *queue.Ledger, phase job.Phase, number int) (job.Commit, index.Entry, error) {
	winner, err := ledger.Find(ctx, job.Task{Job: a.task.Job, Phase: phase, Number: number})
	if err != nil {
		return job.Commit{}, index.Entry{}, err
	}
	entry, err := index.OnlyEntry(winner.Commit)
	if err != nil {
		err = fmt.Errorf("%s task %d: %w", phase, number, err)
	}
	return winner.Commit, entry, err
}

func (a *attempt) readSection(ctx context.Context, entry index.Entry, read func(io.Reader, shuffle.Section) error) error {
	at := a.spec.Run(entry.Attempt)
	blob := store.OpenBlob(ctx, a.system.Store, at, entry.Section.Offset, entry.Section.Length)
	defer blob.Close()
	if err := read(blob, entry.Section); err != nil {
		return explainDamage(fmt.Errorf("%s: %w", at, err))
	}
	return nil
}

// storeSection writes the attempt's blob as one section, and returns a commit that lists it.
func (a *attempt) storeSection(ctx context.Context, write func(io.Writer) (shuffle.Section, error)) (job.Commit, error) {
	blob := store.NewBlobWriter(ctx, a.system.Store, a.spec.Run(a.id))
	defer blob.Abort()
	section, err := write(blob)
	if err != nil {
		return job.Commit{}, err
	}
	return job.Commit{Counters: job.Counters{ShuffleBytes: blob.Size()}, Sections: index.EncodeSections(section)}, blob.Close()
}

// sketchedSplits returns the input of each map task, which is that of the sketch task with the same number.
func (a *attempt) sketchedSplits(ctx context.Context, ledger *queue.Ledger) ([]job.Extent, error) {
	splits := make([]job.Extent, a.spec.MapTasks)
	first, last := a.spec.Sequences(job.Sketch)
	for entry, err := range ledger.Read(ctx, first, last) {
		if err != nil {
			return nil, err
		}
		if entry.Number < 0 || entry.Number >= len(splits) {
			return nil, fmt.Errorf("the ledger holds a commit of sketch task %d, which the job does not have", entry.Number)
		}
		splits[entry.Number] = entry.Split
	}
	return splits, nil
}
