package queue

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// surplusWait is how long a task that arrived after Next had returned waits for
// another call of Next. After that it is handed back for another worker.
const surplusWait = 50 * time.Millisecond

// smallTasksInARow is how many tasks a worker takes from the small lanes before a
// bulk lane gets the first turn once, so that small jobs cannot starve a large one.
const smallTasksInARow = 4

// Puller takes tasks from several lanes, one at a time and only when asked, so
// that a busy worker never holds a task that an idle one could run.
type Puller struct {
	queue *Queue
	lanes []*pulledLane
	// OnUnfair hears why the puller cannot share its turns among jobs, and will take their tasks in order.
	OnUnfair func(error)
	// Interrupt, if set, makes Next stop waiting.
	Interrupt <-chan struct{}
	// smallInARow counts the tasks that were taken from small lanes since a bulk lane had the first turn.
	smallInARow int
	// arrivals carries the outcome of each waiting pull: a task, or nil.
	arrivals chan *Delivery
	waits    sync.WaitGroup
}

type pulledLane struct {
	Lane
	waiting atomic.Bool
	// sharer is set for a bulk lane.
	sharer *sharer
}

// NewPuller prepares to take tasks for some kinds of worker.
func (q *Queue) NewPuller(ctx context.Context, kinds ...job.Kind) (*Puller, error) {
	p := &Puller{queue: q, arrivals: make(chan *Delivery), OnUnfair: func(error) {}}
	for _, lane := range Lanes(kinds...) {
		consumer, err := q.declareConsumer(ctx, q.tasks, lane)
		if err != nil {
			return nil, err
		}
		pulled := &pulledLane{Lane: lane}
		if lane.Bulk {
			pulled.sharer = &sharer{queue: q, kind: lane.Kind, consumer: consumer, served: map[job.ID]time.Duration{}}
		}
		p.lanes = append(p.lanes, pulled)
	}
	return p, nil
}

// Next takes one task, or returns nil if none came for a short time. It is not for
// concurrent use. Pulls may go on waiting after it returns, until ctx ends.
func (p *Puller) Next(ctx context.Context) *Delivery {
	bulkFirst := p.smallInARow >= smallTasksInARow
	if bulkFirst {
		p.smallInARow = 0
	} else if delivery := p.arrived(); delivery != nil {
		p.smallInARow++ // It may be from either lane. Counting it can only bring the bulk lane's turn sooner.
		return delivery
	}
	for _, bulk := range []bool{bulkFirst, !bulkFirst} {
		if delivery, found := p.fetch(ctx, bulk); found {
			p.smallInARow++
			if bulk {
				p.smallInARow = 0
			}
			return delivery
		}
	}
	for _, lane := range p.lanes {
		if lane.waiting.CompareAndSwap(false, true) {
			p.waits.Go(func() { p.wait(ctx, lane) })
		}
	}
	select {
	case delivery := <-p.arrivals:
		return delivery
	case <-p.Interrupt:
		return nil
	case <-ctx.Done():
		return nil
	}
}

// arrived takes a task that a waiting pull has already received, if there is one.
func (p *Puller) arrived() *Delivery {
	select {
	case delivery := <-p.arrivals:
		return delivery
	default:
		return nil
	}
}

// fetch takes a queued task from the bulk or the small lanes. A task that it has found may still go to another worker.
func (p *Puller) fetch(ctx context.Context, bulk bool) (_ *Delivery, found bool) {
	for _, lane := range p.lanes {
		if lane.Bulk != bulk || lane.waiting.Load() || ctx.Err() != nil {
			continue
		}
		if bulk {
			if delivery, found := p.fetchShare(ctx, lane); found {
				return delivery, true
			}
		}
		if delivery := p.queue.fetch(ctx, lane.Lane); delivery != nil {
			return delivery, true
		}
	}
	return nil, false
}

// fetchShare is fetch for a bulk lane that holds several jobs.
func (p *Puller) fetchShare(ctx context.Context, lane *pulledLane) (_ *Delivery, found bool) {
	// After any other error, the lane is pulled in order just this once.
	first, shared, err := lane.sharer.promote(ctx)
	if errors.Is(err, ErrDenied) {
		lane.sharer.aloneUntil = time.Now().Add(p.queue.Timing().rightsCheck())
		p.OnUnfair(err)
	}
	if !shared {
		return first, first != nil
	}
	if slices.ContainsFunc(p.lanes, func(l *pulledLane) bool { return l.waiting.Load() }) {
		select {
		case delivery := <-p.arrivals:
			return delivery, true
		case <-time.After(surplusWait):
		}
	}
	delivery, _ := p.fetch(ctx, false)
	return delivery, true
}

// Charge says how long a task has held its slot. It is safe for concurrent use.
func (p *Puller) Charge(id job.ID, took time.Duration) {
	for _, lane := range p.lanes {
		if lane.Bulk {
			lane.sharer.charge(id, took)
		}
	}
}

// Wait returns when the last pull has ended, soon after Next's context has.
func (p *Puller) Wait() { p.waits.Wait() }

// wait keeps a pull open on an empty lane. The pull is not cancelled when another
// lane delivers first, because a task already on its way would then wait a whole lease.
func (p *Puller) wait(ctx context.Context, lane *pulledLane) {
	delivery, err := p.queue.pull(ctx, lane.Lane, p.queue.Timing().pullTimeout())
	if err != nil && ctx.Err() == nil && !errors.Is(err, context.DeadlineExceeded) {
		p.recover(ctx)
	}
	lane.waiting.Store(false)

	select {
	case p.arrivals <- delivery:
		return
	case <-time.After(surplusWait):
	case <-ctx.Done():
	}
	if delivery != nil {
		delivery.HandBack(0)
	}
}

// recover waits for an outage to end, and makes the streams again if NATS came back without them.
func (p *Puller) recover(ctx context.Context) {
	if sleep.For(ctx, p.queue.Timing().reconnectDelay()) != nil {
		return
	}
	if _, err := p.queue.declare(ctx); err != nil && ctx.Err() == nil {
		p.queue.outage.note(err)
	}
}
