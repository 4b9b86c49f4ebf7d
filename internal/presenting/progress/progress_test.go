package progress

import (
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
)

var spec = job.Spec{MapTasks: 4, Reducers: 2, InputBytes: 400}

func report(phase job.Phase, number int, worker string, done int64) job.Report {
	return job.Report{Task: job.Task{Phase: phase, Number: number}, Worker: worker, Done: done, Total: 100, Committed: done == 100}
}

func TestProgressOnlyRises(t *testing.T) {
	peaks := Peaks{}
	for _, step := range [][2]int{{30, 30}, {10, 30}, {40, 40}} {
		if got := peaks.Hold(Phase{Name: job.Map, Percent: step[0], Done: int64(step[0]), Total: 100}); got.Percent != step[1] || got.Done != int64(step[1]) {
			t.Errorf("%d%% was shown as %+v, want %d%%", step[0], got, step[1])
		}
	}
}

func TestAPhaseAddsRunningTasksToItsCommits(t *testing.T) {
	committing := report(job.Map, 0, "a", 99)
	committing.Committing = true
	for name, c := range map[string]struct {
		phase       job.Phase
		committed   int
		reports     []job.Report
		percent     int
		done, total int64
	}{
		"no reports":                {job.Map, 1, nil, 25, 100, 400},
		"duplicates count once":     {job.Map, 1, []job.Report{report(job.Map, 1, "a", 50), report(job.Map, 1, "b", 25)}, 37, 150, 400},
		"a duplicate that lost":     {job.Map, 1, []job.Report{report(job.Map, 0, "a", 100), report(job.Map, 0, "b", 50)}, 25, 100, 400},
		"ahead of the ledger":       {job.Map, 0, []job.Report{report(job.Map, 0, "a", 100), report(job.Map, 0, "a", 100)}, 25, 100, 400},
		"about to be in the ledger": {job.Map, 0, []job.Report{committing}, 25, 100, 400},
		"in the ledger, unheard of": {job.Map, 1, []job.Report{committing, report(job.Map, 1, "a", 50)}, 37, 150, 400},
		"reducers of average size":  {job.Reduce, 0, []job.Report{report(job.Reduce, 0, "a", 50), report(job.Map, 0, "a", 50)}, 25, 50, 200},
		"only the ledger gives 100": {job.Reduce, 1, []job.Report{report(job.Reduce, 0, "a", 100), report(job.Reduce, 1, "a", 100)}, 99, 200, 200},
		"complete":                  {job.Map, 4, nil, 100, 400, 400},
	} {
		var reports Reports
		for _, r := range c.reports {
			reports.Add(r, time.Time{})
		}
		if got := reports.Phase(spec, c.phase, c.committed); got.Percent != c.percent || got.Done != c.done || got.Total != c.total {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestTheStoreIsAHoldupOnlyForATaskThatHasNoWorkingAttempt(t *testing.T) {
	var reports Reports
	want := func(holdup string) {
		t.Helper()
		if got := reports.Holdup(spec, job.Rank, Fleet{}); got != holdup {
			t.Errorf("got %q, want %q", got, holdup)
		}
	}
	reports.Add(job.Report{Worker: "backup"}, time.Unix(1, 0))
	reports.Add(job.Report{Worker: "stalled", Outage: "refused"}, time.Unix(2, 0))
	want("")
	reports.Expire(time.Unix(2, 0))
	reports.Add(job.Report{Task: job.Task{Number: 1}, Worker: "healthy"}, time.Unix(2, 0))
	want("waiting for the store: refused")
	reports.Expire(time.Unix(3, 0))
	want("waiting for a reduce worker: start one with reduceworker")
}

func TestTheWorkersExplainAJobThatNobodyReportsOn(t *testing.T) {
	const waiting = "waiting for a map worker: "
	spec := job.Spec{ID: "this", Edition: job.CurrentEdition}
	worker := func(change func(*job.Presence)) job.Presence {
		w := job.Presence{Name: "w", Kinds: []job.Kind{job.MapWorker}, Concurrency: 1}
		change(&w)
		return w
	}
	var (
		idle     = worker(func(*job.Presence) {})
		reducer  = worker(func(w *job.Presence) { w.Kinds = []job.Kind{job.ReduceWorker} })
		draining = worker(func(w *job.Presence) { w.Draining = true })
		unready  = worker(func(w *job.Presence) { w.Unready = "the disk is full" })
		busy     = worker(func(w *job.Presence) { w.Tasks = []job.Task{{Job: "other"}} })
		older    = worker(func(w *job.Presence) { w.TooNew = []job.ID{spec.ID} })
		avoiding = worker(func(w *job.Presence) { w.Avoids = []job.ID{spec.ID} })
	)
	for want, fleet := range map[string]Fleet{
		waiting + "start one with mapworker":                              {[]job.Presence{reducer, draining}, 0},
		waiting + "none is ready (on worker w: the disk is full)":         {[]job.Presence{unready, reducer}, 0},
		waiting + "the job needs a newer release, so upgrade the workers": {[]job.Presence{older}, 4},
		waiting + "all of them are busy":                                  {[]job.Presence{busy, reducer}, 1},
		waiting + "all that can run this job are busy":                    {[]job.Presence{busy, avoiding, unready}, 4},

		"a task has lost its worker, and starts again when its lease runs out": {[]job.Presence{busy, idle}, 2},

		"": {[]job.Presence{busy, idle}, 1},
	} {
		if got := new(Reports).Holdup(spec, job.Map, fleet); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
