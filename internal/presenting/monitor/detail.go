package monitor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/progress"
	"github.com/wordmill/wordmill/internal/result/profile"
)

// Detail is all that is known of a job. While it runs, its Counters are those of
// the tasks that have committed.
type Detail struct {
	Job
	// Attempts are in the order of their starts.
	Attempts []Attempt
	// Partial says that the history has nothing on some of the tasks that were done.
	Partial bool
	// Unready lists the workers that cannot work at present. It is empty once the job has ended.
	Unready []job.Presence
}

// Detail looks at the job that has an ID or holds a key. If none does, it gives queue.ErrNoJob.
func (m *Monitor) Detail(ctx context.Context, idOrKey string) (Detail, error) {
	status, err := m.queue.Find(ctx, idOrKey)
	if err != nil {
		return Detail{}, err
	}
	cluster := m.clusterOnce(ctx)
	j, ledger, err := m.look(ctx, status, cluster)
	if err == nil {
		err = m.markUnfetched(ctx, &j)
	}
	if err == nil && j.State == job.Succeeded && j.Spec.IsFetched() {
		var folder job.Location
		folder, err = m.queue.FetchedTo(ctx, j.Spec.ID)
		j.Spec.FetchTo = cmp.Or(folder, j.Spec.FetchTo)
	}
	if err != nil {
		return Detail{}, err
	}
	d, history := Detail{Job: j}, m.histories.of(j.Spec.ID)
	d.Top = d.Spec.Writing.Written(d.Top)
	if ledger != nil {
		if d.Counters, err = history.readCounters(ctx, ledger); err != nil {
			return Detail{}, err
		}
	}
	if d.Attempts, err = history.readAttempts(ctx, m.queue); err != nil {
		return Detail{}, err
	}
	if d.Phases == nil {
		d.Phases = phases(d.Spec, d.committedByHistory, progress.Reports{})
	}

	known := evidence{ended: d.Ended, silence: m.reports.silence, complete: map[job.Phase]bool{}}
	for _, phase := range d.Phases {
		known.complete[phase.Name] = phase.Committed == phase.Tasks
	}
	if slices.ContainsFunc(d.Attempts, func(a Attempt) bool { return a.Outcome == job.Started }) {
		known.reports = m.reports.of(ctx, d.Spec.ID)
		// The first read may have taken long. Without a second, an attempt that ended meanwhile would seem lost.
		if d.Attempts, err = history.readAttempts(ctx, m.queue); err != nil {
			return Detail{}, err
		}
		if known.now, err = m.queue.Now(ctx); err != nil {
			return Detail{}, err
		}
	}
	inferOutcomes(d.Attempts, known)
	for i := range d.Phases {
		d.measure(&d.Phases[i])
	}
	if d.State.Ended() {
		return d, nil
	}
	c, err := cluster()
	d.Unready = slices.DeleteFunc(slices.Clone(c.Workers), func(w job.Presence) bool { return w.Unready == "" })
	return d, err
}

// Profile reads the profile of a job that has succeeded. It returns nil if the job has none.
func (m *Monitor) Profile(ctx context.Context, id job.ID) (*profile.Profile, error) {
	return m.queue.Profile(ctx, id)
}

// committedByHistory counts a phase's commits once the ledger is gone.
func (d *Detail) committedByHistory(phase job.Phase) (committed int) {
	order := d.Spec.Phases()
	later := order[slices.Index(order, phase)+1:]
	for _, a := range d.Attempts {
		if slices.Contains(later, a.Task.Phase) {
			return d.Spec.Tasks(phase)
		}
		if a.Task.Phase == phase && a.Outcome == job.Committed {
			committed++
		}
	}
	return committed
}

// measure sets a phase's rate, and notes whether the history lacks some of its tasks.
func (d *Detail) measure(phase *Phase) {
	var start, end time.Time
	var bytes int64
	tasks := 0
	for _, a := range d.Attempts {
		if a.Task.Phase != phase.Name {
			continue
		}
		if start = cmp.Or(start, a.Start); a.Try == 1 {
			tasks++
		}
		if a.Useful() {
			bytes += a.Bytes
			if a.End.After(end) {
				end = a.End
			}
		}
	}
	if end.After(start) {
		phase.Rate = int64(float64(bytes) / end.Sub(start).Seconds())
	}
	d.Partial = d.Partial || tasks < phase.Committed
}

// Backups lists the attempts that were started beside one that lagged.
func (d Detail) Backups() []Attempt { return d.those(func(a Attempt) bool { return a.Backup }) }

// Retries lists the other attempts at tasks that had been started before.
func (d Detail) Retries() []Attempt { return d.those(Attempt.Retry) }

// Stragglers lists the attempts that are far slower than the others, the slowest first.
func (d Detail) Stragglers() []Attempt {
	stragglers := d.those(Attempt.Straggler)
	slices.SortStableFunc(stragglers, func(a, b Attempt) int { return cmp.Compare(b.Slowness, a.Slowness) })
	return stragglers
}

func (d Detail) those(pick func(Attempt) bool) (picked []Attempt) {
	for _, a := range d.Attempts {
		if pick(a) {
			picked = append(picked, a)
		}
	}
	return picked
}

// Throughput gives a phase's rate, in bytes a second, in each of some equal steps
// from one time to another. Each attempt is taken to have read at an even pace.
func (d Detail) Throughput(phase job.Phase, from, to time.Time, steps int) []float64 {
	rates, step := make([]float64, steps), to.Sub(from).Seconds()/float64(steps)
	for _, a := range d.Attempts {
		if a.Task.Phase != phase || !a.Useful() || !a.End.After(a.Start) {
			continue
		}
		start, end := a.Start.Sub(from).Seconds()/step, a.End.Sub(from).Seconds()/step
		pace := float64(a.Bytes) / a.End.Sub(a.Start).Seconds()
		for i := max(0, int(start)); i < steps && float64(i) < end; i++ {
			rates[i] += pace * (min(end, float64(i+1)) - max(start, float64(i)))
		}
	}
	return rates
}
