package client

import (
	"context"
	"slices"
	"time"

	"github.com/wordmill/wordmill/internal/job"
)

// startCountingSlots begins a roll call of the workers, if the splits depend on it.
// The function that it returns waits for the answers and gives the number of map slots.
func (p *Plan) startCountingSlots(ctx context.Context) (slots func() int) {
	if !p.NeedsSlots(p.layout(0)) {
		// The size of a pipe is known only after the upload.
		return func() int { return p.countSlots(ctx, p.rollCallWait()) }
	}
	counted, wait := make(chan int, 1), p.rollCallWait()
	go func() { counted <- p.countSlots(ctx, wait) }()
	return func() int { return <-counted }
}

// rollCallWait is how long to wait for a further answer, or zero if no roll call is needed. Nobody knows
// how many workers there are, so it is always spent in full once. It therefore grows with the size of the job.
func (p *Plan) rollCallWait() time.Duration {
	const least, forMapper, most = 20 * time.Millisecond, 100 * time.Millisecond, 300 * time.Millisecond
	switch {
	case !p.NeedsSlots(p.layout(0)):
		return 0
	case p.request.Counting.Mapper != "":
		return forMapper
	}
	return min(least*time.Duration(1+p.Work()>>31), most)
}

// countSlots returns zero if the roll call fails, since a job can be planned without it.
func (p *Plan) countSlots(ctx context.Context, wait time.Duration) int {
	if wait == 0 {
		return 0
	}
	workers, _ := p.client.Queue.RollCall(ctx, wait)
	return mapSlots(workers)
}

// mapSlots counts the slots that can take the map tasks of a new job, whether they are busy or not.
func mapSlots(workers []job.Presence) (slots int) {
	for _, worker := range workers {
		if worker.Ready() && slices.Contains(worker.Kinds, job.MapWorker) {
			slots += worker.Concurrency
		}
	}
	return slots
}
