package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// Some failures may be the worker's own: its credentials, its disk, its memory or its
// mappers. Such a task goes to a worker that has not failed at it, nor lately at another
// task of its job. The job fails, with the latest cause, only when no such worker is left.

const (
	// enoughFailedWorkers is how many healthy workers must fail at a job before the
	// rest of a large fleet is not asked, which would take minutes.
	enoughFailedWorkers = 32
	// handOverPause keeps a slot from passing on a long queue of tasks at full speed.
	handOverPause = 50 * time.Millisecond

	// A healthy peer may be slow to answer, restarting or reconnecting to NATS. So a
	// worker calls its peers several times before it fails a job, and more often if
	// it or one of them is unready. Each call waits for searchWait.
	searches, searchesIfUnready = 3, 12
	searchWait                  = time.Second
)

var errHandedOver = errors.New("another worker should try the task")

// betterElsewhere reports whether a task that has just arrived should go to a peer untried.
func (a *attempt) betterElsewhere(ctx context.Context) bool {
	self, suitable := a.presence(), mayRun(a.task)
	switch {
	case !self.Ready():
		suitable = job.Presence.Ready
	case !suitable(self):
	case a.delivery.Redelivered && len(self.Lagging) > 0:
		suitable = mayBackUp(a.task) // It may be a backup, which is of no use on a slow worker.
	case a.distance.standsBy.Load() || a.isTooSoonToHelp():
		suitable = func(p job.Presence) bool { return isNearer(self.Latency)(p) && mayRun(a.task)(p) }
	default:
		return false
	}
	return slices.ContainsFunc(a.recentPeers(ctx, a.task.Phase.Kind()), suitable)
}

// handOver is for a failure that may be this worker's. It returns errHandedOver
// if another worker can try the task, and otherwise the failure itself.
func (a *attempt) handOver(ctx context.Context, failure error) error {
	if a.system.Embedded != nil {
		return failure
	}
	a.failed.add(a.task, a.system.Queue.Timing().FailedJobRetry())
	a.checkHealthSoon(a.spec, a.firstInput)

	for searched, wait := 0, peerCallWait; ctx.Err() == nil; wait = searchWait {
		peers, connected := a.peers(ctx, a.task.Phase.Kind(), time.Now(), wait)
		ready := a.Unready() == ""
		switch {
		case someoneElseMayRun(a.task, ready, peers):
			a.log.Warn("task handed to another worker", "error", failure)
			return fmt.Errorf("%w: %v", errHandedOver, failure) //nolint:errorlint // The response must not go by the cause again.
		case !connected:
			_ = sleep.For(ctx, searchWait) // The silence of the others proves nothing.
		case searched < searches, searched < searchesIfUnready && (!ready || count(peers, job.Presence.Ready) < len(peers)):
			searched++
		case len(peers) > 0 && a.storeIsSilent(ctx, a.spec.Scratch):
			searched = 0 // The others may be unready only because of that.
		default:
			return failure
		}
	}
	return errHandedOver
}

// someoneElseMayRun reports whether a task that has failed on this worker is worth passing on.
func someoneElseMayRun(task job.Task, selfReady bool, peers []job.Presence) bool {
	ready, suitable := count(peers, job.Presence.Ready), count(peers, mayRun(task))
	if !selfReady {
		return ready > 0 // This failure says nothing about the task.
	}
	return suitable > 0 && ready-suitable < enoughFailedWorkers
}
