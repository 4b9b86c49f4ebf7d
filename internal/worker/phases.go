package worker

import (
	"context"

	"github.com/wordmill/wordmill/internal/job"
)

// produce does the work that is particular to the task's phase.
func (a *attempt) produce(ctx context.Context) (job.Commit, error) {
	switch a.task.Phase {
	case job.Map:
		return a.mapSplit(ctx)
	case job.Reduce:
		if a.spec.Writing.Ranked {
			return a.rankPartition(ctx)
		}
		return a.reducePartition(ctx)
	case job.Rank:
		return a.mergeRankings(ctx)
	}
	return job.Commit{}, errNoSuchTask
}
