package worker

import (
	"context"
	"errors"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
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
		// A full NATS cannot record whose turn it is, and the sweep is what makes room.
		if due || errors.Is(err, queue.ErrFull) {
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
