package monitor

import (
	"context"
	"maps"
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
	// shown has how far each running job was lately shown to be.
	shown map[job.ID]shownJob
}

type shownJob struct {
	peaks progress.Peaks
	at    time.Time
}

// holdPeaks keeps a job's phases from being shown less far than they were.
func (l *listener) holdPeaks(id job.ID, phases []Phase) {
	l.mu.Lock()
	defer l.mu.Unlock()
	shown, known := l.shown[id]
	if !known {
		maps.DeleteFunc(l.shown, func(_ job.ID, other shownJob) bool { return time.Since(other.at) > catalogLife })
		shown.peaks = progress.Peaks{}
	}
	l.shown[id] = shownJob{shown.peaks, time.Now()}
	for i := range phases {
		phases[i].Phase = shown.peaks.Hold(phases[i].Phase)
	}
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

// awaitWarm listens, just after a start, for long enough to have heard every worker.
func (l *listener) awaitWarm(ctx context.Context) {
	l.mu.Lock()
	ready := l.since.Add(l.warmUp)
	l.mu.Unlock()
	select {
	case <-time.After(time.Until(ready)):
	case <-ctx.Done():
	}
}

// of returns the recent reports on a job.
func (l *listener) of(ctx context.Context, id job.ID) (reports progress.Reports) {
	l.awaitWarm(ctx)

	l.mu.Lock()
	defer l.mu.Unlock()
	if heard := l.jobs[id]; heard != nil {
		reports = heard.Clone()
	}
	reports.Expire(time.Now().Add(-l.silence))
	return reports
}
