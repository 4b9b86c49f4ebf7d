package job

import "slices"

// State is a step in a job's life.
type State string

// The states of a job.
const (
	// Submitting means that submit is still uploading input, queueing tasks or probing OUT. Tasks may already run.
	Submitting State = "submitting"
	// Running means that the job no longer needs its submit.
	Running State = "running"
	// Committing means that every task is done and the output is being published.
	Committing State = "committing"
	Succeeded  State = "succeeded"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
)

// moves lists every state with the states that may follow it.
var moves = map[State][]State{
	Submitting: {Running, Failed, Cancelled},
	Running:    {Committing, Failed, Cancelled},
	Committing: {Succeeded, Failed},
	Succeeded:  {},
	Failed:     {},
	Cancelled:  {},
}

// CanMoveTo reports whether a job may go from s to next.
func (s State) CanMoveTo(next State) bool { return slices.Contains(moves[s], next) }

// Ended reports whether the state is final.
func (s State) Ended() bool { return s.IsKnown() && len(moves[s]) == 0 }

// Stoppable reports whether nothing has been published yet, so that the job can
// still end without a trace.
func (s State) Stoppable() bool { return s.CanMoveTo(Cancelled) }

// IsKnown is false for a state of a later release.
func (s State) IsKnown() bool {
	_, ok := moves[s]
	return ok
}
