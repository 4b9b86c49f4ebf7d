package worker

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
)

const (
	// peerCallWait is the time that the other workers get to answer.
	peerCallWait = 100 * time.Millisecond
	// Answers are used for peerAnswersLife, and for perPeerLife longer for each
	// worker, which bounds the traffic when a whole large fleet is in trouble.
	peerAnswersLife = 250 * time.Millisecond
	perPeerLife     = 10 * time.Millisecond
)

// peerAnswers holds what the other workers said last. A worker asks them only
// while it is unhealthy, has failed at a job, or is slow.
type peerAnswers struct {
	mu              sync.Mutex
	asked, answered time.Time
	peers           []job.Presence
}

// peers lists the other workers of a kind. It asks them, and gives them some time to
// answer, unless the last answers are recent and no older than notBefore. The worker
// counts as connected if it heard its own answer.
func (w *Worker) peers(ctx context.Context, kind job.Kind, notBefore time.Time, wait time.Duration) (others []job.Presence, connected bool) {
	if w.system.Embedded != nil {
		return nil, false
	}
	a := &w.answers
	a.mu.Lock()
	defer a.mu.Unlock()
	if life := peerAnswersLife + time.Duration(len(a.peers))*perPeerLife; a.asked.Before(notBefore) || time.Since(a.answered) > life {
		a.asked = time.Now()
		a.peers, _ = w.system.Queue.RollCall(ctx, wait) // Without NATS, nobody could take a task over.
		a.answered = time.Now()
	}
	for _, p := range a.peers {
		if p.Instance == w.instance {
			connected = true
		} else if slices.Contains(p.Kinds, kind) {
			others = append(others, p)
		}
	}
	return others, connected
}

// recentPeers is peers for a decision that does no harm if an answer is missing or a little old.
func (w *Worker) recentPeers(ctx context.Context, kind job.Kind) []job.Presence {
	others, _ := w.peers(ctx, kind, time.Time{}, peerCallWait)
	return others
}

// presence is this worker's answer to a roll call.
func (w *Worker) presence() job.Presence {
	p := job.Presence{
		Name:        w.Name,
		Instance:    w.instance,
		Kinds:       w.Kinds,
		Version:     w.Version,
		Concurrency: w.Concurrency,
		Draining:    w.draining.Load(),
		Latency:     w.system.Queue.Latency(),
		Unready:     w.Unready(),
	}
	p.FailedTasks, p.Avoids = w.failed.list()
	_, p.TooNew = w.tooNew.list()
	for a := range w.running() {
		p.Tasks = append(p.Tasks, a.task)
		if !a.laggingSince().IsZero() {
			p.Lagging = append(p.Lagging, job.LaggingTask{Task: a.task, HasBackup: a.hasBackup.Load()})
		}
	}
	return p
}

// mayRun reports whether nothing is known against giving a peer some task.
func mayRun(task job.Task) func(job.Presence) bool {
	return func(p job.Presence) bool {
		return p.Ready() && !slices.Contains(p.Avoids, task.Job) && !slices.Contains(p.FailedTasks, task)
	}
}

func count(peers []job.Presence, matches func(job.Presence) bool) (n int) {
	for _, p := range peers {
		if matches(p) {
			n++
		}
	}
	return n
}
