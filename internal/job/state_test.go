package job

import (
	"slices"
	"testing"
)

// A job only moves forward, so no sequence of late or repeated steps can revive it.
func TestStatesAndTheirMoves(t *testing.T) {
	const later State = "paused" // as a later release might add
	all := []State{Submitting, Running, Committing, Succeeded, Failed, Cancelled, later}
	for from, want := range map[State]struct {
		next             []State
		ended, stoppable bool
	}{
		Submitting: {next: []State{Running, Failed, Cancelled}, stoppable: true},
		Running:    {next: []State{Committing, Failed, Cancelled}, stoppable: true},
		Committing: {next: []State{Succeeded, Failed}},
		Succeeded:  {ended: true},
		Failed:     {ended: true},
		Cancelled:  {ended: true},
		later:      {},
	} {
		next := slices.DeleteFunc(slices.Clone(all), func(to State) bool { return !from.CanMoveTo(to) })
		if !slices.Equal(next, want.next) || from.Ended() != want.ended || from.Stoppable() != want.stoppable {
			t.Errorf("%s moves to %v, with ended %t and stoppable %t; want %+v", from, next, from.Ended(), from.Stoppable(), want)
		}
	}
}
