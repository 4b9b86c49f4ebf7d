package worker

import (
	"context"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
)

// adopt takes over a job of an earlier edition, so that the workers of that edition leave it. The job is
// then counted by today's rules if none of it is counted yet, and finished from its runs if all of it is.
func (a *attempt) adopt(ctx context.Context, ledger *queue.Ledger) error {
	if a.task.Phase.ReadsSplits() {
		for first, err := range ledger.Read(ctx, 1, min(ledger.Length, 1)) {
			if err != nil {
				return err
			} else if first.Edition != job.CurrentEdition {
				return job.ErrMixedEditions
			}
		}
	}
	// The job's own submit may be unable to read an adopted status, so it must have finished queueing.
	if err := a.system.AwaitSubmitted(ctx, a.task.Job); err != nil {
		return err
	}
	_, err := a.system.Queue.UpdateStatus(ctx, a.task.Job, func(record *queue.Record[job.Status]) bool {
		adopts := record.Value.State == job.Running && record.Value.AdoptedBy < job.CurrentEdition
		if adopts {
			record.Value.AdoptedBy = job.CurrentEdition
		}
		return adopts
	})
	return err
}
