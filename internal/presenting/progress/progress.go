// Package progress works out how far a job has come, and why it is waiting. The
// terminal, jobctl, the dashboard and the Go library all show its figures.
//
// The ledger says exactly how many tasks are done. The workers' reports add how
// far the running tasks are. Reports may be lost, so nothing is decided by them.
package progress

import (
	"maps"
	"time"

	"github.com/wordmill/wordmill/internal/job"
)

// Phase is the progress of one phase. Scripts depend on the JSON names.
type Phase struct {
	Name      job.Phase `json:"name"`
	Tasks     int       `json:"tasks"`
	Committed int       `json:"committed"`
	// Percent includes the tasks that are running. It is 100 only when all have committed.
	Percent int `json:"percent"`
	// Done and Total estimate the bytes of the phase's input. Total is zero until it is known.
	Done  int64 `json:"-"`
	Total int64 `json:"-"`
}

// Peaks keeps the figures of one job from falling, as they would when a worker dies or a look at the ledger is old.
type Peaks map[job.Phase]int

// Hold raises a phase to the highest percentage that it has had.
func (peaks Peaks) Hold(p Phase) Phase {
	if peak := peaks[p.Name]; p.Percent < peak {
		p.Percent, p.Done = peak, max(p.Done, p.Total*int64(peak)/100)
	}
	peaks[p.Name] = p.Percent
	return p
}

// assignment is a task on one worker. Duplicate attempts at a task have one each.
type assignment struct {
	Task   job.Task
	Worker string
}

// Reports is what the workers have lately reported on one job. The zero value
// has no reports. It is not safe for concurrent use.
type Reports struct {
	latest map[assignment]datedReport
	// committed adds up the tasks that were reported as done, even those no longer in latest.
	committed map[job.Phase]tally
}

type datedReport struct {
	job.Report
	at time.Time
}

type tally struct {
	tasks int
	bytes int64
}

// Add records a report that arrived at some time.
func (r *Reports) Add(report job.Report, at time.Time) {
	if r.latest == nil {
		r.latest, r.committed = map[assignment]datedReport{}, map[job.Phase]tally{}
	}
	key := assignment{report.Task, report.Worker}
	if r.latest[key].Committed {
		return
	}
	r.latest[key] = datedReport{report, at}
	if sum := r.committed[report.Task.Phase]; report.Committed {
		r.committed[report.Task.Phase] = tally{sum.tasks + 1, sum.bytes + report.Total}
	}
}

// Expire forgets the reports that arrived before some time, such as those of a dead worker.
func (r *Reports) Expire(before time.Time) {
	maps.DeleteFunc(r.latest, func(_ assignment, report datedReport) bool { return report.at.Before(before) })
}

// Clone returns a copy that later changes to r do not affect.
func (r *Reports) Clone() Reports { return Reports{maps.Clone(r.latest), maps.Clone(r.committed)} }

// Silent reports whether no worker has reported lately.
func (r *Reports) Silent() bool { return len(r.latest) == 0 }

// Latest returns a worker's last report on a task, unless that has expired.
func (r *Reports) Latest(task job.Task, worker string) (job.Report, bool) {
	report, ok := r.latest[assignment{task, worker}]
	return report.Report, ok
}

// Phase works out the progress of a phase that has some number of commits in the ledger. The
// ledger must have been read first, or a task that commits in between counts twice.
func (r *Reports) Phase(spec job.Spec, name job.Phase, committed int) Phase {
	p := Phase{Name: name, Tasks: spec.Tasks(name), Committed: committed}
	if p.Tasks == 0 {
		return p // the job is not planned yet
	}
	// The reports may be ahead of the caller's last look at the ledger.
	known := r.committed[name]
	finished, fractions := known.tasks, 0.0
	for _, report := range r.running(name) {
		known = tally{known.tasks + 1, known.bytes + report.Total}
		if report.Committing {
			finished++
		} else {
			fractions += float64(report.Done) / float64(report.Total)
		}
	}
	share := min((float64(max(committed, finished))+fractions)/float64(p.Tasks), 1)
	if p.Percent = 100; committed < p.Tasks {
		p.Percent = min(99, int(100*share))
	}
	if p.Total = spec.InputBytes; !name.ReadsSplits() {
		// The tasks that have not reported yet are assumed to be of average size.
		p.Total = known.bytes / int64(max(known.tasks, 1)) * int64(p.Tasks)
	}
	p.Done = int64(float64(p.Total) * share)
	return p
}

// running returns the report of the furthest attempt at each uncommitted task of a phase.
func (r *Reports) running(phase job.Phase) map[job.Task]job.Report {
	furthest := map[job.Task]job.Report{}
	for _, report := range r.latest {
		other := furthest[report.Task]
		if report.Task.Phase == phase && report.Total > 0 && !other.Committing && (report.Committing || report.Done >= other.Done) {
			furthest[report.Task] = report.Report
		}
	}
	for _, report := range r.latest {
		if report.Committed {
			delete(furthest, report.Task)
		}
	}
	return furthest
}
