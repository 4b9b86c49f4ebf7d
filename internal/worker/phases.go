package worker

import (
	"context"

	"github.com/wordmill/wordmill/internal/job"
)

// produce does the work that is particular to the task's phase.
func (a *attempt) produce(ctx context.Context) (commit job.Commit, err error) {
	err = a.withEnoughMemory(ctx, func(memory int64) (err error) {
		if a.task.Phase == job.Map {
			commit, err = a.mapSplit(ctx, memory)
			return err
		}
		switch memory, err = memoryToMerge(a.runsToMerge(), memory); {
		case err != nil:
		case a.task.Phase == job.Rank:
			commit, err = a.mergeRankings(ctx, memory)
		case a.spec.Writing.Ranked:
			commit, err = a.rankPartition(ctx, memory)
		default:
			commit, err = a.reducePartition(ctx, memory)
		}
		return err
	})
	return commit, err
}
