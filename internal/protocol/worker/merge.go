package worker

import (
	"context"
	"fmt"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/index"
	"github.com/wordmill/wordmill/internal/store"
)

// mergeGroup is a merge task. It merges the runs of a group of map tasks into one run, with all its partitions.
func (a *attempt) mergeGroup(ctx context.Context, memory int64) (job.Commit, error) {
	runs, err := a.readRuns(ctx)
	if err != nil {
		return job.Commit{}, explainDamage(err)
	}
	a.report()
	// The planner limits a group to 256 runs, so their tables of contents take at most 6 MiB.
	contents := int64(len(runs)*a.spec.Reducers) * int64(unsafe.Sizeof(shuffle.Section{}))

	merged := store.NewBlobWriter(ctx, a.system.Store, a.spec.Run(a.id))
	defer merged.Abort()
	sections, err := shuffle.NewWriter(merged, !a.spec.Embedded).MergeRuns(ctx, a.merger(memory-uploadMemory-contents, a.noteProgress), runs)
	if err != nil {
		return job.Commit{}, explainDamage(err)
	}
	return job.Commit{Counters: job.Counters{ShuffleBytes: merged.Size()}, Sections: index.EncodeSections(sections...)}, merged.Close()
}

// readRuns reads the table of contents of each run in the task's group.
func (a *attempt) readRuns(ctx context.Context) ([]shuffle.Run, error) {
	const requestsAtOnce = 16
	entries, err := a.readRow(ctx)
	if err != nil {
		return nil, err
	}
	runs := make([]shuffle.Run, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for i, entry := range entries {
		group.Go(func() error {
			at, place := a.spec.Run(entry.Attempt), entry.Section
			contents, err := a.readExtent(ctx, at, job.Extent{Offset: place.Offset, Length: place.Length})
			if err != nil {
				return err
			}
			sections, err := index.DecodeContents(contents, place, a.spec.Reducers)
			if err != nil {
				return fmt.Errorf("%s: %w", at, err)
			}
			runs[i] = shuffle.Run{Name: string(at), Sections: sections, Open: a.opener(at, 0, place.Offset)}
			return nil
		})
	}
	return runs, group.Wait()
}
