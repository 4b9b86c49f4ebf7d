package progress

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
)

// Fleet is what is known of the workers of one kind.
type Fleet struct {
	// Workers is the answers to a roll call. Workers of other kinds are ignored.
	Workers []job.Presence
	// Leased is the number of tasks, of all jobs, that NATS considers to be with a worker.
	Leased int
}

// Holdup says why a phase is not moving, or returns "" if no reason is known.
// The fleet matters only while the reports are Silent.
func (r *Reports) Holdup(spec job.Spec, phase job.Phase, fleet Fleet) string {
	if r.Silent() {
		return fleet.holdup(spec, phase.Kind())
	}
	if outage := r.outage(); outage != "" {
		return "waiting for the store: " + outage
	}
	return ""
}

// outage says why some task cannot reach the store. An attempt that cannot does
// not count if another attempt at the same task can.
func (r *Reports) outage() (cause string) {
	moving := map[job.Task]bool{}
	for _, report := range r.latest {
		if report.Outage == "" || report.Committed {
			moving[report.Task] = true
		}
	}
	for _, report := range r.latest {
		if !moving[report.Task] {
			cause = max(cause, report.Outage) // The text must not depend on the map's order.
		}
	}
	return cause
}

// holdup says why no worker is running a task of some job.
func (f Fleet) holdup(spec job.Spec, kind job.Kind) string {
	waiting := "waiting for a " + string(kind) + " worker: "
	workers := where(f.Workers, func(w job.Presence) bool { return slices.Contains(w.Kinds, kind) })
	slices.SortFunc(workers, func(a, b job.Presence) int { return cmp.Compare(a.Name, b.Name) })
	held := 0
	for _, w := range workers {
		held += len(w.Tasks)
	}
	staying := where(workers, func(w job.Presence) bool { return !w.Draining })
	ready := where(staying, job.Presence.Ready)
	able := where(ready, func(w job.Presence) bool { return !slices.Contains(w.TooNew, spec.ID) })
	willing := where(able, func(w job.Presence) bool { return !slices.Contains(w.Avoids, spec.ID) })
	free := where(willing, func(w job.Presence) bool { return w.FreeSlots() > 0 })
	switch {
	case len(staying) == 0:
		return fmt.Sprintf("%sstart one with %sworker", waiting, kind)
	case len(ready) == 0:
		return fmt.Sprintf("%snone is ready (on worker %s: %s)", waiting, staying[0].Name, staying[0].Unready)
	case len(able) == 0:
		return waiting + "the job needs a newer release, so upgrade the workers"
	case len(willing) == 0:
		return "" // A worker that has failed at the job tries it again when no other can.
	case len(free) == 0 && len(willing) < len(workers):
		return waiting + "all that can run this job are busy"
	case len(free) == 0:
		return waiting + "all of them are busy"
	case f.Leased > held:
		return "a task has lost its worker, and starts again when its lease runs out"
	}
	return ""
}

func where(workers []job.Presence, keep func(job.Presence) bool) []job.Presence {
	return slices.DeleteFunc(slices.Clone(workers), func(w job.Presence) bool { return !keep(w) })
}
