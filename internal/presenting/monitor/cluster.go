package monitor

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/progress"
	"github.com/wordmill/wordmill/internal/queue"
)

const (
	// rollCallWait is the time that workers get to answer.
	rollCallWait = 300 * time.Millisecond
	// rollCallLife is how long the answers are reused.
	rollCallLife = time.Second
)

// Cluster is the work that waits, and the workers that there are for it.
type Cluster struct {
	Pools   []Pool
	Workers []job.Presence
}

// Pool is the backlog of one kind of worker. Workers and Slots leave out those that are draining or unready.
type Pool struct {
	Kind job.Kind
	// Backlog counts a task as running only while a worker says that it has it. leased is NATS's own figure.
	queue.Backlog
	leased         int
	Workers, Slots int
	Unready        int
}

// Stalled reports whether there are tasks and nobody to take them.
func (p Pool) Stalled() bool { return p.Workers == 0 && p.Queued > 0 }

// Cluster reads the backlog, and asks all workers to say who they are (a roll call).
func (m *Monitor) Cluster(ctx context.Context) (cluster Cluster, err error) {
	for _, kind := range []job.Kind{job.MapWorker, job.ReduceWorker} {
		backlog, err := m.queue.Backlog(ctx, kind)
		if err != nil {
			return cluster, err
		}
		cluster.Pools = append(cluster.Pools, Pool{Kind: kind, Backlog: backlog, leased: backlog.Running})
	}
	// The roll call comes last, since only the requests before it wait for an outage to end.
	cluster.Workers, err = m.roll.call(ctx, m.queue)
	for i := range cluster.Pools {
		cluster.Pools[i].countWorkers(cluster.Workers)
	}
	return cluster, err
}

// clusterOnce returns a function that looks at the cluster when it is first called, and not again.
func (m *Monitor) clusterOnce(ctx context.Context) func() (Cluster, error) {
	return sync.OnceValues(func() (Cluster, error) { return m.Cluster(ctx) })
}

func (c Cluster) fleet(kind job.Kind) progress.Fleet {
	fleet := progress.Fleet{Workers: c.Workers}
	for _, pool := range c.Pools {
		if pool.Kind == kind {
			fleet.Leased = pool.leased
		}
	}
	return fleet
}

func (p *Pool) countWorkers(workers []job.Presence) {
	held := 0
	for _, worker := range workers {
		if !slices.Contains(worker.Kinds, p.Kind) {
			continue
		}
		held += len(worker.Tasks)
		switch {
		case worker.Draining:
		case worker.Unready != "":
			p.Unready++
		default:
			p.Workers++
			p.Slots += worker.Concurrency
		}
	}
	p.Running = min(p.leased, held)
	p.Queued += p.leased - p.Running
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
