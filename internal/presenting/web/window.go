package web

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/wordmill/wordmill/internal/presenting/monitor"
)

const (
	narrowestWindow = 10 * time.Millisecond
	mostTicks       = 7
	zoomFactor      = 3
)

// window is the stretch of a job's time that its charts show. Time runs from the
// start of the first attempt, so a long wait in the queue takes no room.
type window struct {
	origin          time.Time
	from, to, whole time.Duration
	// notes is the reader's place in the list of retries, which its links keep.
	notes string
}

// newWindow takes its bounds in milliseconds. Without a usable pair, it shows the whole job.
func newWindow(attempts []monitor.Attempt, from, to string) window {
	w := window{origin: attempts[0].Start, whole: narrowestWindow}
	for _, a := range attempts {
		w.whole = max(w.whole, a.End.Sub(w.origin))
	}
	w.whole = w.whole.Truncate(time.Millisecond) + time.Millisecond
	w.to = w.whole
	first, firstErr := strconv.ParseUint(from, 10, 40)
	last, lastErr := strconv.ParseUint(to, 10, 40)
	if firstErr != nil || lastErr != nil || first >= last {
		return w
	}
	return w.moved(time.Duration(first)*time.Millisecond, time.Duration(last-first)*time.Millisecond)
}

// moved is a window of some start and width, as far as the job has room for it.
func (w window) moved(from, width time.Duration) window {
	width = min(max(width, narrowestWindow), w.whole)
	w.from = min(max(from, 0), w.whole-width)
	w.to = w.from + width
	return w
}

func (w window) width() time.Duration { return w.to - w.from }

// place says where a moment is, from 0 at the left edge to 1 at the right.
func (w window) place(t time.Time) float64 {
	return float64(t.Sub(w.origin)-w.from) / float64(w.width())
}

func (w window) shows(a monitor.Attempt) bool { return w.place(a.End) >= 0 && w.place(a.Start) <= 1 }

func (w window) link() string {
	query := url.Values{}
	if w.Zoomed() {
		query = url.Values{"from": {fmt.Sprint(w.from.Milliseconds())}, "to": {fmt.Sprint(w.to.Milliseconds())}}
	}
	if w.notes != "" {
		query.Set(notesParameter, w.notes)
	}
	return "?" + query.Encode() + "#timeline"
}

// around links to a stretch of time, with a margin on each side.
func (w window) around(start, end time.Time) string {
	margin := max(end.Sub(start)/2, narrowestWindow/2)
	return w.moved(start.Sub(w.origin)-margin, end.Sub(start)+2*margin).link()
}

// Zoomed reports whether some of the job is out of sight.
func (w window) Zoomed() bool { return w.width() < w.whole }

// control is a link that looks like a button. An idle one leads to the same view, so that it can keep the keyboard's focus.
type control struct {
	Label, Title, Link string
	Idle               bool
}

// Controls lists the ways to move.
func (w window) Controls() []control {
	width := w.width()
	button := func(label, title string, from, width time.Duration) control {
		next := w.moved(from, width)
		return control{label, title, next.link(), next == w}
	}
	return []control{
		button("←", "Earlier", w.from-width/2, width),
		button("→", "Later", w.from+width/2, width),
		button("+", "Zoom in", w.from+(width-width/zoomFactor)/2, width/zoomFactor),
		button("−", "Zoom out", w.from-(width*zoomFactor-width)/2, width*zoomFactor),
		button("All", "All of the job", 0, w.whole),
	}
}

type tick struct {
	X     float64
	Label string
}

// Ticks marks round times.
func (w window) Ticks() (ticks []tick) {
	step := roundStep(w.width() / mostTicks)
	for at := (w.from + step - 1).Truncate(step); at <= w.to; at += step {
		label := at.String()
		if at >= time.Minute && at%time.Minute == 0 {
			label = strings.Replace(strings.TrimSuffix(label, "0s"), "h0m", "h", 1)
		}
		ticks = append(ticks, tick{w.place(w.origin.Add(at)), label})
	}
	return ticks
}

// roundStep is the shortest round duration that is at least some other.
func roundStep(least time.Duration) time.Duration {
	for _, scale := range []struct {
		unit      time.Duration
		multiples []int
	}{
		{time.Millisecond, []int{2, 5, 10, 20, 50, 100, 200, 500}},
		{time.Second, []int{1, 2, 5, 10, 15, 30}},
		{time.Minute, []int{1, 2, 5, 10, 15, 30}},
	} {
		for _, multiple := range scale.multiples {
			if step := time.Duration(multiple) * scale.unit; step >= least {
				return step
			}
		}
	}
	return least.Truncate(time.Hour) + time.Hour
}
