package monitor

import (
	"context"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/progress"
)

// listener keeps the workers' recent reports on all jobs.
type listener struct {
	// silence is how long a task may go unreported before it is considered lost.
	silence time.Duration
	// warmUp is how long it takes to hear from every running task.
	warmUp time.Duration

	mu            sync.Mutex
	since, pruned time.Time
	jobs          map[job.ID]*progress.Reports
}

func (l *listener) restart() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.since, l.jobs = time.Now(), map[job.ID]*progress.Reports{}
}

func (l *listener) hear(report job.Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now, id := time.Now(), report.Task.Job
	if l.jobs[id] == nil {
		l.jobs[id] = new(progress.Reports)
	}
	l.jobs[id].Add(report, now)
	if now.Sub(l.pruned) <= l.silence {
		return
	}
	l.pruned = now
	for id, reports := range l.jobs {
		if reports.Expire(now.Add(-l.silence)); reports.Silent() {
			delete(l.jobs, id)
		}
	}
}

// of returns the recent reports on a job. Just after a start, it first listens
// for long enough to have heard every worker.
func (l *listener) of(ctx context.Context, id job.ID) (reports progress.Reports) {
	l.mu.Lock()
	ready := l.since.Add(l.warmUp)
	l.mu.Unlock()
	select {
	case <-time.After(time.Until(ready)):
	case <-ctx.Done():
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if heard := l.jobs[id]; heard != nil {
		reports = heard.Clone()
	}
	reports.Expire(time.Now().Add(-l.silence))
	return reports
}
