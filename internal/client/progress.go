package client

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
)

const (
	showInterval = 200 * time.Millisecond
	// patience is how long no worker may be heard of before the user is told.
	patience = 2 * time.Second
)

// Progress is how far a job's current phase has come. It is an estimate for people.
type Progress struct {
	Phase            job.Phase
	Tasks, Committed int
	// Done and Total are bytes of the phase's input.
	Done, Total int64
	// Holdup says why nothing is moving, if that is known.
	Holdup string
}

// tracker puts the workers' reports together with the length of the ledger.
type tracker struct {
	spec job.Spec

	mu      sync.Mutex
	commits uint64
	backlog map[job.Kind]int
	// reports holds the latest on each task that is under way.
	reports         map[job.Task]job.Report
	committed       map[job.Task]bool
	finished        map[job.Phase]finished
	outage          string
	heard, outageAt time.Time
}

type finished struct {
	tasks int
	bytes int64
}

// track calls show until ctx ends.
func (c Client) track(ctx context.Context, spec job.Spec, show func(Progress)) {
	t := &tracker{
		spec: spec, heard: time.Now(),
		backlog: map[job.Kind]int{}, reports: map[job.Task]job.Report{},
		committed: map[job.Task]bool{}, finished: map[job.Phase]finished{},
	}
	stop, _ := c.Queue.HearReports(spec.ID, t.hear)
	defer stop()
	// Asking NATS blocks during an outage, which must not freeze the display.
	var polling sync.WaitGroup
	defer polling.Wait()
	polling.Go(func() {
		every(ctx, 2*showInterval, func() { t.poll(ctx, c) })
	})
	every(ctx, showInterval, func() { show(t.progress()) })
}

func every(ctx context.Context, interval time.Duration, do func()) {
	for {
		select {
		case <-time.After(interval):
			do()
		case <-ctx.Done():
			return
		}
	}
}

func (t *tracker) hear(report job.Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.heard = time.Now(); report.Outage != "" {
		t.outage, t.outageAt = report.Outage, t.heard
	}
	if t.committed[report.Task] {
		return
	}
	if !report.Committed {
		t.reports[report.Task] = report
		return
	}
	delete(t.reports, report.Task)
	t.committed[report.Task] = true
	sum := t.finished[report.Task.Phase]
	t.finished[report.Task.Phase] = finished{sum.tasks + 1, sum.bytes + report.Total}
}

func (t *tracker) poll(ctx context.Context, c Client) {
	ledger, err := c.Queue.OpenLedger(ctx, t.spec.ID)
	if err != nil {
		return
	}
	t.mu.Lock()
	t.commits = ledger.Length
	phase, _ := t.spec.PhaseAfter(t.commits)
	quiet := time.Since(t.heard) > patience/2
	t.mu.Unlock()
	if !quiet {
		return
	}
	if backlog, err := c.Queue.Backlog(ctx, phase.Kind()); err == nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.backlog[phase.Kind()] = backlog.Running
	}
}

func (t *tracker) progress() Progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	phase, committed := t.spec.PhaseAfter(t.commits)
	p := Progress{Phase: phase, Tasks: t.spec.Tasks(phase), Committed: committed, Total: t.spec.InputBytes}

	// Tasks that nothing was heard of are taken to be of average size.
	heard := t.finished[phase]
	tasksDone := float64(min(max(committed, heard.tasks), p.Tasks))
	for _, report := range t.reports {
		if report.Task.Phase == phase && report.Total > 0 {
			tasksDone += float64(report.Done) / float64(report.Total)
			heard = finished{heard.tasks + 1, heard.bytes + report.Total}
		}
	}
	if phase != job.Map {
		p.Total = heard.bytes / int64(max(heard.tasks, 1)) * int64(p.Tasks)
	}
	p.Done = int64(float64(p.Total) * min(tasksDone/float64(p.Tasks), 1))

	switch kind := phase.Kind(); {
	case time.Since(t.outageAt) < patience/2:
		p.Holdup = "waiting for the store: " + t.outage
	case time.Since(t.heard) < patience:
	case t.backlog[kind] > 0:
		p.Holdup = fmt.Sprintf("waiting for a %s worker to come free", kind)
	default:
		p.Holdup = fmt.Sprintf("waiting for a %s worker: start one with %sworker", kind, kind)
	}
	return p
}
