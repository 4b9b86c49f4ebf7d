package monitor

import (
	"fmt"
	"slices"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/progress"
)

// Lost is the outcome of an attempt that stopped reporting and never recorded its end.
const Lost job.Outcome = "lost"

// A straggler takes stragglerFactor times as long as the median task of its phase,
// and at least stragglerMargin longer, so that tiny tasks do not count by chance.
const (
	stragglerFactor = 3
	stragglerMargin = time.Second
	// fewestForMedian is how many tasks must have committed before any is called a straggler.
	fewestForMedian = 3
)

// Attempt is one try at a task. Its Outcome is job.Started only while it is running.
type Attempt struct {
	Task    job.Task
	Worker  string
	Outcome job.Outcome
	Cause   string
	// Start and End are by the clock of NATS. A running attempt ends now, and a
	// lost one when the next attempt at its task started.
	Start, End time.Time
	Took       time.Duration
	Bytes      int64
	// Try counts the attempts at the task, from 1. RetryCause says why a later one was needed.
	Try        int
	RetryCause string
	// Lag says why the attempt was given a backup, and Backup is set for that backup.
	Lag    string
	Backup bool
	// Slowness is set for a straggler: its time over that of the phase's median task.
	Slowness float64
}

// Retry reports whether the task had been started before, and this attempt is not a backup.
func (a Attempt) Retry() bool { return a.Try > 1 && !a.Backup }

// Straggler reports whether the attempt is taking, or took, far longer than the others of its phase.
func (a Attempt) Straggler() bool { return a.Slowness > 0 }

// Useful reports whether the attempt has committed, or still may.
func (a Attempt) Useful() bool { return a.Outcome == job.Committed || a.Outcome == job.Started }

// evidence is what is known besides the history. It decides what became of the attempts with no recorded end.
type evidence struct {
	now time.Time
	// ended is zero while the job runs.
	ended    time.Time
	reports  progress.Reports
	silence  time.Duration
	complete map[job.Phase]bool
}

// inferOutcomes sorts attempts by their start, and works out what their events do not say.
func inferOutcomes(attempts []Attempt, known evidence) {
	slices.SortStableFunc(attempts, func(a, b Attempt) int { return a.Start.Compare(b.Start) })
	tries := make(map[job.Task][]*Attempt, len(attempts))
	for i := range attempts {
		tries[attempts[i].Task] = append(tries[attempts[i].Task], &attempts[i])
	}
	for _, all := range tries {
		won := slices.ContainsFunc(all, func(a *Attempt) bool { return a.Outcome == job.Committed })
		for i, a := range all {
			if a.Outcome == job.Started {
				known.infer(a, all[i+1:], won)
			}
			if a.Try = i + 1; i > 0 {
				a.RetryCause, a.Backup = retryCause(*all[i-1]), all[i-1].Lag != ""
			}
		}
	}
	markStragglers(attempts)
}

// infer sets the outcome and the end of an attempt whose end is not recorded.
func (known evidence) infer(a *Attempt, later []*Attempt, won bool) {
	report, reporting := known.reports.Latest(a.Task, a.Worker)
	// A container that is restarted keeps its name.
	replaced := slices.ContainsFunc(later, func(next *Attempt) bool { return next.Worker == a.Worker })
	switch {
	case !replaced && (reporting || len(later) == 0 && known.now.Sub(a.Start) < known.silence):
		a.End, a.Bytes = known.now, report.Done
	case len(later) > 0:
		a.Outcome, a.End = Lost, later[0].Start
	case !won && known.complete[a.Task.Phase]:
		a.Outcome = job.Committed // and only the event was lost
	case known.ended.IsZero():
		a.Outcome, a.End = Lost, known.now
	default:
		a.Outcome, a.End = Lost, known.ended
	}
	a.Took = max(0, a.End.Sub(a.Start))
	a.End = a.Start.Add(a.Took)
}

func retryCause(before Attempt) string {
	if before.Lag != "" {
		return fmt.Sprintf("on worker %s, %s", before.Worker, before.Lag)
	}
	switch before.Outcome {
	case Lost:
		return fmt.Sprintf("worker %s died or stopped sending heartbeats", before.Worker)
	case job.HandedBack:
		return fmt.Sprintf("worker %s was stopped, and handed the task back", before.Worker)
	case job.Faulted:
		return fmt.Sprintf("it failed on worker %s: %s", before.Worker, before.Cause)
	default:
		return fmt.Sprintf("worker %s sent no heartbeat in time, so a duplicate attempt was started", before.Worker)
	}
}

func markStragglers(attempts []Attempt) {
	times := map[job.Phase][]time.Duration{}
	for _, a := range attempts {
		if a.Outcome == job.Committed && a.Took > 0 {
			times[a.Task.Phase] = append(times[a.Task.Phase], a.Took)
		}
	}
	for _, phase := range times {
		slices.Sort(phase)
	}
	for i, a := range attempts {
		others := times[a.Task.Phase]
		if len(others) < fewestForMedian || !a.Useful() {
			continue
		}
		if median := others[len(others)/2]; a.Took >= max(stragglerFactor*median, median+stragglerMargin) {
			attempts[i].Slowness = float64(a.Took) / float64(median)
		}
	}
}
