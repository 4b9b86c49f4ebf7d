package web

import (
	"fmt"
	"slices"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/monitor"
	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/presenting/report"
)

// Widths are shares of the window, and heights are pixels.
const (
	// mostBars is how many attempts are drawn one by one. With more in view, the
	// ordinary ones that follow each other in a row are drawn as one block.
	mostBars = 800
	// A block is at most widestBlock, so that a click on it zooms well in.
	widestBlock = 1.0 / 16
	// thinnestBar keeps an attempt visible, and thinnestNotable makes it catch the eye.
	thinnestBar, thinnestNotable = 0.002, 0.006
	narrowestLabelled            = 0.11

	tallestRow, flattestRow = 20, 4
	// A worker's rows get thinner, down to a limit, so that its lane stays within tallestLane.
	tallestLane = 96
	mostRows    = 64
)

// lane is one worker's band of the timeline. Attempts that ran at the same time are in different rows.
type lane struct {
	Worker            string
	Height, BarHeight int
	// Bars has the notable ones last, so that they are drawn on top.
	Bars []bar
}

// bar is an attempt, or a block of ordinary ones.
type bar struct {
	X, Width           float64
	Y                  int
	Class              string
	Label, Title, Zoom string
}

// stretch is the attempts of one bar.
type stretch struct {
	monitor.Attempt
	row, attempts int
}

// timeline draws the attempts that are in view. Workers are ordered by their first attempt.
func timeline(attempts []monitor.Attempt, w window) []lane {
	var workers []string
	byWorker, inSight := map[string][]monitor.Attempt{}, 0
	for _, a := range attempts {
		if !w.shows(a) {
			continue
		}
		if byWorker[a.Worker] == nil {
			workers = append(workers, a.Worker)
		}
		byWorker[a.Worker] = append(byWorker[a.Worker], a)
		inSight++
	}

	lanes := make([]lane, len(workers))
	for i, worker := range workers {
		stretches, rows := stack(byWorker[worker])
		if inSight > mostBars {
			stretches = join(stretches, w, max(thinnestBar, float64(rows*len(workers))/(2*mostBars)))
		}
		pitch := min(tallestRow, max(flattestRow, tallestLane/rows))
		var ordinary, notable []bar
		for _, s := range stretches {
			if b := s.draw(w, pitch); s.ordinary() {
				ordinary = append(ordinary, b)
			} else {
				notable = append(notable, b)
			}
		}
		lanes[i] = lane{worker, rows * pitch, pitch - 1 - pitch/tallestRow, slices.Concat(ordinary, notable)}
	}
	return lanes
}

// stack puts each attempt in the first row that is free at its start.
func stack(attempts []monitor.Attempt) (stretches []stretch, rows int) {
	var busyUntil []time.Time
	for i, a := range attempts {
		row := slices.IndexFunc(busyUntil, func(end time.Time) bool { return !end.After(a.Start) })
		switch {
		case row >= 0:
		case len(busyUntil) < mostRows:
			row, busyUntil = len(busyUntil), append(busyUntil, a.End)
		default:
			row = i % mostRows
		}
		busyUntil[row] = a.End
		stretches = append(stretches, stretch{a, row, 1})
	}
	return stretches, len(busyUntil)
}

// join makes blocks of the ordinary attempts that have no more than gap between them.
func join(stretches []stretch, w window, gap float64) (joined []stretch) {
	latest := map[int]int{} // by row
	for _, s := range stretches {
		if at, ok := latest[s.row]; ok {
			block := &joined[at]
			if block.ordinary() && s.ordinary() && block.Task.Phase == s.Task.Phase &&
				w.place(s.Start)-w.place(block.End) <= gap && w.place(s.End)-w.place(block.Start) <= widestBlock {
				block.End, block.Bytes = s.End, block.Bytes+s.Bytes
				block.attempts++
				continue
			}
		}
		latest[s.row] = len(joined)
		joined = append(joined, s)
	}
	return joined
}

func (s stretch) ordinary() bool { return s.Outcome == job.Committed && notability(s.Attempt) == "" }

// notability says what is notable about an attempt, if anything.
func notability(a monitor.Attempt) string {
	switch {
	case !a.Useful():
		return string(a.Outcome)
	case a.Backup:
		return "backup"
	case a.Retry():
		return "retry"
	case a.Straggler():
		return "straggler"
	}
	return ""
}

// legend lists the notable kinds of attempt that a job has.
func legend(attempts []monitor.Attempt) (kinds []string) {
	for _, a := range attempts {
		if kind := notability(a); kind != "" && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func (s stretch) draw(w window, pitch int) bar {
	left, right := max(0, w.place(s.Start)), min(1, w.place(s.End))
	b := bar{Y: s.row * pitch, Class: string(s.Task.Phase), Title: s.describe(), Zoom: w.around(s.Start, s.End)}
	b.Width = max(right-left, thinnestBar)
	if kind := notability(s.Attempt); kind != "" {
		b.Class, b.Width = kind, max(b.Width, thinnestNotable)
		if b.Width >= narrowestLabelled && pitch == tallestRow {
			b.Label = s.Task.Name() + " " + kind
		}
	}
	if s.Outcome == job.Started {
		b.Class += " running"
	}
	if b.Width < thinnestNotable {
		b.Class += " thin"
	}
	b.X = min(left, 1-b.Width)
	return b
}

func (s stretch) describe() string {
	if s.attempts > 1 {
		return fmt.Sprintf("%s, %s in %s", printable.Count(s.attempts, string(s.Task.Phase)+" task"), printable.Size(s.Bytes), report.Duration(s.End.Sub(s.Start)))
	}
	return s.name() + ": " + s.outcome()
}

func (s stretch) name() string {
	if s.Try > 1 {
		return fmt.Sprintf("%s, attempt %d", s.Task.Name(), s.Try)
	}
	return s.Task.Name()
}

func (s stretch) outcome() (text string) {
	switch s.Outcome {
	case job.Started:
		text = "running for " + report.Duration(s.Took)
	case monitor.Lost:
		text = "its worker died or stopped sending heartbeats, which cost " + report.Duration(s.Took)
	default:
		text = fmt.Sprintf("%s after %s, %s", s.Outcome, report.Duration(s.Took), printable.Size(s.Bytes))
	}
	if s.Lag != "" {
		text += " (it got a backup because " + s.Lag + ")"
	}
	if s.Cause != "" {
		text += " (" + s.Cause + ")"
	}
	return text
}
