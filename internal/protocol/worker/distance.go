package worker

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// A task makes up to twenty requests to NATS, one after another, so a worker that is far from NATS
// is slow at short tasks. It therefore leaves the tasks to nearer workers, unless those
// have been behind for as long as its own requests would take. This is delay scheduling.
const (
	requestsInARow = 20
	// A peer is nearer if its round trip is nearerBy times as short.
	nearerBy = 4
)

// distance is how a worker's link to NATS compares with those of its peers.
type distance struct {
	// isFar says that some peer is nearer, and standsBy that the worker takes no tasks for that reason.
	isFar, standsBy atomic.Bool
	// Only checkDistance uses the rest. behindSince is when tasks began to wait, and is zero while none do.
	behindSince, nextRollCall time.Time
}

// watchDistance repeats checkDistance until ctx ends.
func (w *Worker) watchDistance(ctx context.Context) {
	for sleep.For(ctx, w.system.Queue.Timing().Heartbeat()) == nil {
		w.checkDistance(ctx)
	}
}

func (w *Worker) checkDistance(ctx context.Context) {
	q, d := w.system.Queue, &w.distance
	q.MeasureLatency(ctx)
	far, behind := q.Latency() >= queue.SlowLatency && time.Now().After(d.nextRollCall), false
	for i := 0; far && i < len(w.Kinds); i++ {
		peers := w.recentPeers(ctx, w.Kinds[i])
		if far = slices.ContainsFunc(peers, isNearer(q.Latency())); far {
			// The first time, it matters more to stand by soon.
			behind = behind || d.isFar.Load() && w.tasksWait(ctx, w.Kinds[i], peers)
		} else {
			d.nextRollCall = time.Now().Add(q.Timing().Duration()) // The whole fleet may be this far.
		}
	}
	if !behind {
		d.behindSince = time.Time{}
	} else if d.behindSince.IsZero() {
		d.behindSince = time.Now()
	}

	d.isFar.Store(far)
	standsBy := far && (!behind || time.Since(d.behindSince) < requestsInARow*q.Latency())
	switch stoodBy := d.standsBy.Swap(standsBy); {
	case standsBy && !stoodBy:
		w.Log.Info("worker leaves tasks to those nearer to NATS", "latency", q.Latency().Round(time.Millisecond).String())
	case stoodBy && !standsBy:
		w.Log.Info("worker takes tasks again")
	}
}

// isTooSoonToHelp reports whether a far worker, which a backlog has drawn in, has received a task of a job that came later.
// A submit whose clock is wrong can cost its job time here, and nothing else.
func (a *attempt) isTooSoonToHelp() bool {
	submitted, _ := a.task.Job.Time()
	return a.distance.isFar.Load() && time.Since(submitted) < requestsInARow*a.system.Queue.Latency()
}

// tasksWait reports whether some task is with no worker. That includes one which the others keep handing back.
func (w *Worker) tasksWait(ctx context.Context, kind job.Kind, peers []job.Presence) bool {
	backlog, err := w.system.Queue.Backlog(ctx, kind)
	waiting := backlog.Queued + backlog.Running
	for _, worker := range append(slices.Clip(peers), w.presence()) {
		waiting -= len(worker.Tasks)
		for _, lagging := range worker.Lagging {
			if lagging.HasBackup {
				waiting++ // Its message is the backup's.
			}
		}
	}
	return err == nil && waiting > 0
}

// isNearer returns a test for a peer that is in no trouble, and has far less than some latency.
func isNearer(latency time.Duration) func(job.Presence) bool {
	return func(p job.Presence) bool {
		return p.Ready() && len(p.Avoids)+len(p.Lagging) == 0 && p.Latency > 0 && nearerBy*p.Latency <= latency
	}
}
