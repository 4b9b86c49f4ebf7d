package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// There is no master to notice a slow task, so each attempt watches itself. One that
// lags hands its message back to the queue and keeps running. The worker that gets the
// message runs the backup, which is an ordinary duplicate attempt: the first commit
// wins, and the other attempt stops as soon as it sees that commit.

const (
	// A job may have minBackups at a time, or one for every workersPerBackup workers if that is more.
	minBackups       = 4
	workersPerBackup = 2
	// maxBackupsOfTask lets a backup that landed on another slow worker have one of its own.
	maxBackupsOfTask = 2
)

// errOutrun is for an attempt that has nothing left to do, because another has committed its task.
var errOutrun = errors.New("another attempt has finished the task")

// watchPace follows the attempt until ctx ends. It asks for a backup if the attempt
// lags, and calls stopWriting if a duplicate attempt commits.
func (a *attempt) watchPace(ctx context.Context, ledger *queue.Ledger, stopWriting context.CancelCauseFunc) {
	defer a.lagStart.Store(nil)
	started, detector := time.Now(), lagDetector{window: a.BackupAfter}
	for sleep.For(ctx, detector.window/samplesPerWindow) == nil {
		writing := !a.written.Load()
		if writing && (a.delivery.Redelivered || a.hasBackup.Load()) {
			if winner, err := ledger.Find(ctx, a.task); err == nil && winner.Sequence != 0 {
				stopWriting(errOutrun)
			}
		}
		if a.hasBackup.Load() {
			continue
		}
		far := a.distance.isFar.Load() && (a.committing.Load() || !writing)
		detector.add(sample{time.Since(started), a.done.Load(), a.total.Load(), a.meter.Waiting(), a.meter.Moved(), far})
		if writing {
			detector.compare(ctx, a.system.Queue, a.spec, a.task.Phase)
		}
		// The other tasks' times say nothing about writing an index or publishing.
		if verdict := detector.verdict(); verdict.onStore || verdict.onNATS || writing && verdict.cause != "" {
			a.askForBackup(ctx, verdict)
		} else {
			a.lagStart.Store(nil)
		}
	}
}

func (a *attempt) askForBackup(ctx context.Context, verdict lag) {
	// The attempt shows as lagging before it asks, so that two which ask at once see each other.
	if a.lagStart.CompareAndSwap(nil, new(time.Now())) && verdict.onStore {
		a.checkHealthSoon(a.spec, "")
	}
	peers, _ := a.peers(ctx, a.task.Phase.Kind(), a.laggingSince(), peerCallWait)
	if !mayStartBackup(a.task, verdict, a.presence(), peers) || !a.hasBackup.CompareAndSwap(false, true) {
		return
	}
	a.log.Info("task gets a backup", "cause", verdict.cause)
	a.tell(job.Event{Task: a.task, Attempt: a.id, Worker: a.Name, Outcome: job.Lagging, Cause: verdict.cause})
	if a.delivery.Redelivered {
		_ = a.system.Queue.EndAttempt(ctx, a.task, a.id) // Otherwise the backup would count this attempt as a crash.
	}
	a.delivery.HandBack(0)
}

// mayBackUp reports whether a peer is a good place for a backup of some task.
func mayBackUp(task job.Task) func(job.Presence) bool {
	return func(p job.Presence) bool { return mayRun(task)(p) && len(p.Lagging) == 0 }
}

// mayStartBackup decides from the workers' answers alone, so that all who ask at once agree on who may.
func mayStartBackup(task job.Task, verdict lag, self job.Presence, peers []job.Presence) bool {
	suitable, free := 0, 0
	for _, p := range peers {
		if mayBackUp(task)(p) && (!verdict.onNATS || isNearer(self.Latency)(p)) {
			suitable, free = suitable+1, free+p.FreeSlots()
		}
	}
	running, ofTask, waitingAhead := 0, 0, 0
	for _, p := range append(slices.Clip(peers), self) {
		for _, other := range p.Lagging {
			switch {
			case other.Task.Job != task.Job:
			case other.HasBackup && other.Task == task:
				running, ofTask = running+1, ofTask+1
			case other.HasBackup:
				running++
			case other.Task.Number < task.Number:
				waitingAhead++
			}
		}
	}
	withinBounds := ofTask < maxBackupsOfTask && running+waitingAhead < max(minBackups, (len(peers)+1)/workersPerBackup)
	// A task that may never finish cannot wait for an idle slot, which a busy fleet never has.
	return withinBounds && (free > waitingAhead || verdict.onStore && suitable > 0)
}

// laggingSince is zero unless the attempt is lagging.
func (a *attempt) laggingSince() time.Time {
	if since := a.lagStart.Load(); since != nil {
		return *since
	}
	return time.Time{}
}
