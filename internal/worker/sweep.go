package worker

import (
	"context"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/lifecycle"
)

// sweepLeases is the time between sweeps, in leases: a minute by default.
const sweepLeases = 6

// sweep takes this worker's share of the sweeps until ctx ends. It looks at
// once, since an autoscaled worker may not live for a whole interval.
func (w *Worker) sweep(ctx context.Context) {
	interval := sweepLeases * w.system.Queue.Lease()
	sweep := lifecycle.Sweep{System: w.system, Settle: interval, Retention: job.Retention}
	for {
		due, err := w.system.Queue.TakeSweepTurn(ctx, w.Name, interval)
		if due {
			err = sweep.Run(ctx)
		}
		if err != nil && ctx.Err() == nil {
			w.Log.Warn("sweep incomplete", "error", err)
		}
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return
		}
	}
}
