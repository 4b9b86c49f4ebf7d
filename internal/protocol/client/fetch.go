package client

import (
	"context"
	"fmt"
	"io"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/destination"
)

// Fetch does for a succeeded job what its submit did not live to do. It copies the result from
// scratch to a local folder. The folder in the job's own spec is never used, since anyone may have named it.
func (c Client) Fetch(ctx context.Context, status job.Status, folder job.Location, overwrite bool) error {
	spec := status.Spec
	switch {
	case !status.State.Ended():
		return fmt.Errorf("job %s is still %s: wait for it with jobctl wait", spec.ID, status.State)
	case status.State != job.Succeeded:
		return fmt.Errorf("job %s has no result: %w", spec.ID, Failure(status))
	case !spec.IsFetched() || !spec.Out.IsS3():
		return fmt.Errorf("the workers have written the result of job %s to %s, so there is nothing to fetch", spec.ID, spec.Out)
	}
	if intact, err := destination.IsIntact(ctx, c.Store, status); err != nil {
		return err
	} else if !intact {
		return fmt.Errorf("the result of job %s is no longer in %s. A result is removed once it has been fetched, unless its job has a --key", spec.ID, spec.Out)
	}
	spec.FetchTo, spec.Overwrite = folder, overwrite
	if err := (&Job{Spec: spec, client: c}).Deliver(ctx, io.Discard); err != nil {
		return err
	}
	return c.Queue.NoteFetched(ctx, spec.ID, folder)
}
