package monitor

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/progress"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/queue"
)

// Job is a job's status and how far it has come.
type Job struct {
	job.Status
	// Phases is empty in a list for a job that failed or was cancelled.
	Phases []Phase
	// Holdup says why a running job is not moving, if that is known.
	Holdup string
	// Unfetched says that the job has succeeded, but its result is still only in scratch.
	Unfetched bool
}

// Phase is the progress of one phase, with its speed. Scripts depend on the JSON names.
type Phase struct {
	progress.Phase
	// Rate is bytes of the phase's input a second. It is not known in a list.
	Rate int64 `json:"bytes_per_second,omitempty"`
}

// Records says what became of the input's records, or is empty if it has none.
func (j Job) Records() string {
	c := j.Counters
	if c.Records+c.SkippedRecords+c.BadRecords == 0 {
		return ""
	}
	return fmt.Sprintf("%s counted, %s without the field, %s malformed",
		humanize.Comma(c.Records), humanize.Comma(c.SkippedRecords), humanize.Comma(c.BadRecords))
}

// Advice says what is left to do about a job that has ended, if anything.
func (j Job) Advice() string {
	if !j.Unfetched {
		return ""
	}
	return fmt.Sprintf("the result has not been fetched: unless its submit is still running, run jobctl fetch %s FOLDER", j.Spec.ID)
}

// Noun names one of the things that the job counts.
func (j Job) Noun() string { return summary.Noun(j.Status) }

// Current is the phase that a running job is in, or nil.
func (j Job) Current() *Phase {
	for i, phase := range j.Phases {
		if j.State == job.Running && phase.Committed < phase.Tasks {
			return &j.Phases[i]
		}
	}
	return nil
}

// markUnfetched sets Unfetched, with one request for all the jobs.
func (m *Monitor) markUnfetched(ctx context.Context, jobs ...*Job) error {
	jobs = slices.DeleteFunc(jobs, func(j *Job) bool { return j.State != job.Succeeded || !j.Spec.IsFetched() })
	if len(jobs) == 0 {
		return nil
	}
	unfetched, err := m.queue.Unfetched(ctx)
	for _, j := range jobs {
		j.Unfetched = unfetched[j.Spec.ID]
	}
	return err
}

// look finds out how far a job has come. The ledger is nil unless the job is under way.
func (m *Monitor) look(ctx context.Context, status job.Status, cluster func() (Cluster, error)) (Job, *queue.Ledger, error) {
	j, spec := Job{Status: status}, status.Spec
	switch status.State {
	case job.Failed, job.Cancelled:
		return j, nil, nil
	case job.Committing, job.Succeeded:
		j.Phases = phases(spec, spec.Tasks, progress.Reports{})
		return j, nil, nil
	case job.Submitting, job.Running:
	}

	m.reports.awaitWarm(ctx)
	ledger, err := m.queue.PeekLedger(ctx, spec.ID)
	if err != nil {
		return j, nil, err
	}
	var commits uint64
	if ledger != nil {
		commits = ledger.Length
	} else if now, err := m.queue.Status(ctx, spec.ID); err == nil && now.Value.State.Ended() {
		return m.look(ctx, now.Value, cluster)
	}
	reports := m.reports.of(ctx, spec.ID)
	j.Phases = phases(spec, func(phase job.Phase) int {
		first, last := spec.Sequences(phase)
		return int(max(min(commits, last)+1, first) - first)
	}, reports)
	m.reports.holdPeaks(spec.ID, j.Phases)
	if current := j.Current(); current != nil {
		var c Cluster
		if reports.Silent() {
			if c, err = cluster(); err != nil {
				return j, nil, err
			}
		}
		j.Holdup = reports.Holdup(spec, current.Name, c.fleet(current.Name.Kind()))
	}
	if spec.Overdue() {
		j.Holdup = "past its --timeout: the next worker will fail it"
	}
	return j, ledger, nil
}

func phases(spec job.Spec, committed func(job.Phase) int, reports progress.Reports) (all []Phase) {
	for _, name := range spec.Phases() {
		all = append(all, Phase{Phase: reports.Phase(spec, name, committed(name))})
	}
	return all
}
