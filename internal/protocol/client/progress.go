package client

import (
	"context"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/progress"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// ProgressInterval is the time between two updates of progress.
const ProgressInterval = 200 * time.Millisecond

// Progress is how far a job's current phase has come. It is an estimate for people.
type Progress struct {
	progress.Phase
	// Holdup says why nothing is moving, if that is known.
	Holdup string
}

// rollCallWait is the time that workers get to answer.
const rollCallWait = 500 * time.Millisecond

// tracker collects what a job's progress is worked out from.
type tracker struct {
	spec  job.Spec
	queue *queue.Queue

	mu      sync.Mutex
	reports progress.Reports
	peaks   progress.Peaks
	commits uint64
	// heard is when the last report came, or else when the tracker started.
	heard time.Time
	// fleet has the workers of a kind, if they were asked since the last report.
	fleet map[job.Kind]progress.Fleet
}

// track calls show until ctx ends.
func (c Client) track(ctx context.Context, spec job.Spec, show func(Progress)) {
	t := &tracker{spec: spec, queue: c.Queue, heard: time.Now(), peaks: progress.Peaks{}}
	stop, _ := c.Queue.HearReports(spec.ID, t.hear)
	defer stop()
	// A request to NATS blocks during an outage, which must not freeze the display.
	var polling sync.WaitGroup
	defer polling.Wait()
	polling.Go(func() {
		every(ctx, 2*ProgressInterval, func() { t.poll(ctx) })
	})
	polling.Go(func() {
		every(ctx, 2*ProgressInterval, func() { t.askWorkersIfSilent(ctx) })
	})
	every(ctx, ProgressInterval, func() { show(t.progress()) })
}

func every(ctx context.Context, interval time.Duration, do func()) {
	for sleep.For(ctx, interval) == nil {
		do()
	}
}

func (t *tracker) hear(report job.Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.heard, t.fleet = time.Now(), nil
	t.reports.Add(report, t.heard)
}

func (t *tracker) poll(ctx context.Context) {
	ledger, err := t.queue.OpenLedger(ctx, t.spec.ID)
	if err != nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.commits = ledger.Length
}

// askWorkersIfSilent finds out why no worker reports on the job. A job that is moving causes no roll calls.
func (t *tracker) askWorkersIfSilent(ctx context.Context) {
	t.mu.Lock()
	heard := t.heard
	phase, _ := t.spec.PhaseAfter(t.commits)
	t.mu.Unlock()
	if time.Since(heard) < t.queue.Timing().ReportExpiry() {
		return
	}
	backlog, err := t.queue.Backlog(ctx, phase.Kind())
	if err != nil {
		return
	}
	workers, err := t.queue.RollCall(ctx, rollCallWait)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && ctx.Err() == nil && t.heard.Equal(heard) {
		t.fleet = map[job.Kind]progress.Fleet{phase.Kind(): {Workers: workers, Leased: backlog.Running}}
	}
}

func (t *tracker) progress() Progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reports.Expire(time.Now().Add(-t.queue.Timing().ReportExpiry()))
	phase, committed := t.spec.PhaseAfter(t.commits)
	p := Progress{Phase: t.peaks.Hold(t.reports.Phase(t.spec, phase, committed))}
	if fleet, asked := t.fleet[phase.Kind()]; asked || !t.reports.Silent() {
		p.Holdup = t.reports.Holdup(t.spec, phase, fleet)
	}
	return p
}
