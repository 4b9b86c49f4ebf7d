package monitor

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
)

const (
	// rollCallWait is the time that workers get to answer.
	rollCallWait = 300 * time.Millisecond
	// rollCallLife is how long the answers serve everyone who looks.
	rollCallLife = time.Second
)

// Cluster is the work that waits, and the workers that there are for it.
type Cluster struct {
	Pools   []Pool
	Workers []job.Presence
}

// Pool is the backlog of one kind of worker. Workers and Slots leave out those that are draining.
type Pool struct {
	Kind job.Kind
	queue.Backlog
	Workers, Slots int
	draining       bool
}

// Stalled reports whether there are tasks and nobody to take them.
func (p Pool) Stalled() bool { return p.Workers == 0 && (p.Queued > 0 || p.Running > 0 && !p.draining) }

// Cluster looks at the backlog and calls the roll.
func (m *Monitor) Cluster(ctx context.Context) (cluster Cluster, err error) {
	if cluster.Workers, err = m.roll.call(ctx, m.queue); err != nil {
		return cluster, err
	}
	for _, kind := range []job.Kind{job.MapWorker, job.ReduceWorker} {
		pool := Pool{Kind: kind}
		if pool.Backlog, err = m.queue.Backlog(ctx, kind); err != nil {
			return cluster, err
		}
		for _, worker := range cluster.Workers {
			switch {
			case !slices.Contains(worker.Kinds, kind):
			case worker.Draining:
				pool.draining = true
			default:
				pool.Workers++
				pool.Slots += worker.Concurrency
			}
		}
		cluster.Pools = append(cluster.Pools, pool)
	}
	return cluster, nil
}

// roll holds the answers to the last roll call.
type roll struct {
	mu      sync.Mutex
	called  time.Time
	workers []job.Presence
}

func (r *roll) call(ctx context.Context, q *queue.Queue) ([]job.Presence, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.called) < rollCallLife {
		return r.workers, nil
	}
	workers, err := q.RollCall(ctx, rollCallWait)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	slices.SortFunc(workers, func(a, b job.Presence) int {
		return cmp.Or(slices.Compare(a.Kinds, b.Kinds), cmp.Compare(a.Name, b.Name))
	})
	for _, worker := range workers {
		slices.SortFunc(worker.Tasks, func(a, b job.Task) int {
			return cmp.Or(cmp.Compare(a.Job, b.Job), cmp.Compare(a.Number, b.Number))
		})
	}
	r.called, r.workers = time.Now(), workers
	return workers, nil
}
