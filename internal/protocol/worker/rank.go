package worker

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/index"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
)

// rankPartition is the reduce task of a ranked job. It merges one partition into
// a ranking: a run of one section, ordered from the highest count to the lowest.
func (a *attempt) rankPartition(ctx context.Context, memory int64) (commit job.Commit, err error) {
	var puts errgroup.Group
	defer func() { err = cmp.Or(err, puts.Wait()) }()
	// sumShare is roughly the part of the work that comes before the ranking is written.
	sumShare := 0.7
	if a.spec.Writing.Top > 0 || a.spec.Writing.MinCount > 1 {
		sumShare = 0.95
	}
	advanceTo := func(share float64) { a.done.Store(int64(share * float64(a.total.Load()))) }

	// Nothing is uploaded until the merge is over, so it and the sort share all the memory.
	ranker := result.NewRanker(result.LayoutOf(a.spec), memory/2, a.SpillDir, !a.spec.Embedded)
	defer ranker.Close()
	commit, err = a.sumPartition(ctx, a.merger(memory/2, func(done, total int64) {
		a.total.Store(total)
		advanceTo(sumShare * float64(done) / float64(total))
	}), ranker, &puts)
	if err != nil {
		return commit, err
	}

	run := store.NewBlobWriter(ctx, a.system.Store, a.spec.Run(a.id))
	defer run.Abort()
	section, err := ranker.WriteRanking(ctx, a.merger(memory-uploadMemory, func(done, total int64) {
		advanceTo(sumShare + (1-sumShare)*float64(done)/float64(total))
	}), run)
	if err != nil {
		return commit, err
	}
	commit.Counters.ShuffleBytes, commit.Sections = run.Size(), index.EncodeSections(section)
	return commit, run.Close()
}

// mergeRankings is the rank task. It merges the reducers' rankings into the one part.
func (a *attempt) mergeRankings(ctx context.Context, merger shuffle.Merger, part *result.Part) error {
	if _, err := a.merge(ctx, merger, part.ForRankings()); !errors.Is(err, result.ErrEnough) {
		return err
	}
	return nil
}
